#include "module/redis/Slots.h"

#include <gtest/gtest.h>

#include <random>

#include "tests/support/RedisServer.h"

namespace easy {
namespace {

TEST(SlotsTest, AgreesWithRedisOnAnyKey) {
  test::RedisServer redis({.config = "cluster-enabled yes"});
  std::mt19937 random(3);
  for (int round = 0; round < 2000; ++round) {
    std::string key;
    for (size_t size = random() % 10; size > 0; --size) key += "{}{}ab:\0\xe5"[random() % 9];
    ASSERT_EQ(SlotOf(key), redis.Run({"CLUSTER", "KEYSLOT", key}).integer) << key;
  }
}

TEST(SlotsTest, EverySlotHasATag) {
  for (Slot slot = 0; slot < kSlotCount; ++slot) {
    ASSERT_EQ(SlotOf("Gone:" + std::string(TagOf(slot)) + "Device:{other}"), slot);
  }
}

}  // namespace
}  // namespace easy
