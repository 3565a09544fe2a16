#include "module/core/LocalCache.h"

#include <gtest/gtest.h>

namespace easy {
namespace {

TEST(LocalCacheTest, KeepsWhatWasJustStoredUpToAQuarterOfItsLimitAndNeverGrowsPastThat) {
  constexpr size_t kLimit = 1 << 20;
  const auto cache = std::make_unique<LocalCache<int>>();
  cache->SetLimit(kLimit);
  const auto keeps = [&cache](int number, size_t bytes) {
    const std::string key = std::to_string(number);
    cache->Store(key, Hash(key), cache->TicketFor(Hash(key)), number, TimePoint::max(), bytes);
    return cache->Find(key, Hash(key), Now()) == number;
  };
  EXPECT_FALSE(keeps(-1, kLimit / 4));
  for (int number = 0; number < 5000; ++number) {
    ASSERT_TRUE(keeps(number % 3000, number % 100 == 0 ? kLimit / 5 : 500));
    ASSERT_LE(cache->Bytes(), int64_t{kLimit});
  }
  cache->Clear();
  EXPECT_EQ(cache->Bytes(), 0);
}

}  // namespace
}  // namespace easy
