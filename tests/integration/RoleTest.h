#pragma once

#include "tests/support/ModuleTest.h"

namespace easy::test {

// The role suite, which no topology may change. After each test, every key must have a TTL,
// and nothing may have walked the keyspace with KEYS.
class RoleTest : public TopologyTest {
 protected:
  void SetUp() override { DeployTopology().TolerateStalls(); }

  void TearDown() override {
    for (RedisServer* master : Redis().Masters()) EXPECT_EQ(master->Calls("keys"), 0);
    EXPECT_THAT(KeysWithoutTtl(Redis()), IsEmpty());
    ModuleTest::TearDown();
  }
};

}  // namespace easy::test
