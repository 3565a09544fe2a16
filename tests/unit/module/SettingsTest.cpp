#include <gmock/gmock.h>

#include "module/core/Settings.h"

namespace easy::test {
namespace {

using testing::ElementsAre;

Settings Parsed(const std::string& yaml) {
  const Result<Settings> settings = Settings::Parse(yaml, "test.yaml", 1, "");
  if (!settings.Ok()) throw std::runtime_error(settings.GetStatus().Message());
  return *settings;
}

Settings UnderSentinel(const std::string& master, const std::string& password) {
  return Parsed("redis: {password: " + password + ", sentinel: {master: " + master +
                ", addresses: ['192.0.2.1:1']}}");
}

TEST(SettingsTest, APasswordIsAdoptedOnlyForTheMasterInUse) {
  Settings settings = UnderSentinel("north", "first");
  EXPECT_THAT(settings.Adopt(UnderSentinel("south", "second")), ElementsAre("redis.sentinel.master"));
  EXPECT_EQ(settings.redis.credentials.password, "first");
  EXPECT_THAT(settings.Adopt(UnderSentinel("north", "third")), ElementsAre());
  EXPECT_EQ(settings.redis.credentials.password, "third");
}

TEST(SettingsTest, WhatNeedsARestartStaysAndTheRestIsAdopted) {
  Settings settings = Parsed("");
  EXPECT_THAT(settings.Adopt(
                  Parsed("{redis: {key_prefix: 'a:', timeout: 7s}, rounds: {archive: false}, node_ttl: 9s}")),
              testing::UnorderedElementsAre("redis.key_prefix", "rounds.archive"));
  EXPECT_EQ(settings.redis.keyPrefix, "");
  EXPECT_TRUE(settings.rounds.archive);
  EXPECT_EQ(settings.redis.timeout, Milliseconds(7000));
  EXPECT_EQ(settings.nodeTtl, Milliseconds(9000));
}

}  // namespace
}  // namespace easy::test
