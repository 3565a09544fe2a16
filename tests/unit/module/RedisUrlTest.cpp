#include "module/redis/RedisUrl.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace easy {
namespace {

using testing::HasSubstr;

// "endpoint db user password tls", or the failure.
std::string Read(const std::string& url) {
  RedisOptions options;
  if (const Status status = ApplyRedisUrl(url, options); !status.Ok()) return status.Message();
  return fmt::format("{} {} [{}] [{}] {}", options.endpoint.ToString(), options.db,
                     options.credentials.username, options.credentials.password, options.useTls);
}

TEST(RedisUrlTest, ReadsEachForm) {
  EXPECT_EQ(Read("redis://cache"), "cache:6379 0 [] [] false");
  EXPECT_EQ(Read("redis://cache/"), "cache:6379 0 [] [] false");
  EXPECT_EQ(Read("rediss://cms:a%40b+c@cache:7000/3"), "cache:7000 3 [cms] [a@b+c] true");
  EXPECT_EQ(Read("redis://secret@[::1]:7000?db=2"), "[::1]:7000 2 [] [secret] false");
  EXPECT_EQ(Read("unix:///run/my%20redis.sock?db=1"), "/run/my redis.sock 1 [] [] false");
}

TEST(RedisUrlTest, NamesTheMistakeAndNotThePassword) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"cache:6379", "not a Redis URL"},
      {"http://:s3cret@cache", "not a Redis URL"},
      {"redis://:s3cret#1@cache", "not a Redis URL"},
      {"redis://:s3cret@cache:0", "port"},
      {"redis://:s3cret@cache/one", "database"},
      {"redis://:s3cret@cache/-1", "database"},
      {"redis://cache?password=s3cret", "no query"},
      {"unix://redis.sock", "full path"},
  };
  for (const auto& [url, cause] : mistakes) {
    EXPECT_THAT(Read(url), testing::AllOf(HasSubstr(cause), testing::Not(HasSubstr("s3cret")))) << url;
  }
}

}  // namespace
}  // namespace easy
