#include "module/redis/Refusal.h"

#include <gmock/gmock.h>

namespace easy {
namespace {

TEST(RefusalWordsTest, GoesByTheCodeWhereverAScriptPutIt) {
  const std::pair<const char*, Refusal::Kind> errors[] = {
      {"MOVED 1031 :7410", Refusal::kMoved},
      {"READONLY You can't write against a read only replica. script: 1a, on @user_script:1.",
       Refusal::kNotMaster},
      {"ERR Error running script (call to f_1a): @user_script:1: @user_script: 1: -READONLY You can't write",
       Refusal::kNotMaster},
      {"BUSY Valkey is busy running a script.", Refusal::kNotServing},
      {"BUSYKEY Target key name already exists.", Refusal::kOther},
      {"ERR max number of clients reached", Refusal::kNeedsFixing},
      {"", Refusal::kOther},
  };
  for (const auto& [error, kind] : errors) EXPECT_EQ(Refusal(error).kind, kind) << error;
}

TEST(RefusalWordsTest, AQuotedKeyCannotPassForAWrongType) {
  const auto isWrongType = [](const std::string& error) {
    return Refusal::IsWrongType({Status::kFailed, "Redis at [::1]:1: " + Refusal(error).message});
  };
  EXPECT_TRUE(isWrongType("WRONGTYPE Device:a"));
  EXPECT_FALSE(isWrongType("NOPERM No permissions to access the 'Device:[WRONGTYPE' key"));
}

TEST(RefusalWordsTest, QuotesOneShortLine) {
  const std::string message = Refusal("ERR \x1b[2J\n" + std::string(5000, 'x')).message;
  EXPECT_THAT(message, testing::MatchesRegex("[ -~]{100,300}"));
}

}  // namespace
}  // namespace easy
