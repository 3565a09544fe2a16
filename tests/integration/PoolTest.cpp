#include <fmt/core.h>

#include "tests/support/ModuleTest.h"

namespace easy::test {
namespace {

// The parameter is pool.pipeline_depth.
class PoolTest : public ModuleTest, public testing::WithParamInterface<int> {
 protected:
  std::string Yaml(const std::string& poolKeys, const std::string& timeout = "timeout: 1m") {
    return RedisYaml(Proxy().Url(), timeout) +
           fmt::format("node_ttl: 1h\npool: {{pipeline_depth: {}, {}}}", GetParam(), poolKeys);
  }

  // Whether the module holds this many handlers, all idle, and Redis as many connections.
  bool Rests(LoadedModule& module, int handlers) {
    const Health health = module.GetStatus();
    return health.handlers == handlers && health.idleHandlers == handlers &&
           std::ssize(ClientIds(Server())) == handlers;
  }

  // Holds up each link that asks about a device. New links still get through their handshake.
  void HoldRequests() {
    Proxy().SetRule([](FaultProxy::Chunk& chunk) { chunk.hold = chunk.Has("Device:"); });
  }

  static void AskAbout(LoadedModule& module, const Words& serials, Ledger& ledger) {
    for (const std::string& serial : serials) module.GetDevice(serial, ledger.Next());
  }

  // For each run of bytes sent to Redis about devices: its link, and how many devices it names.
  struct Write {
    int link;
    int devices;
  };
  std::vector<Write> Watch(const std::function<void()>& work) {
    const auto mutex = std::make_shared<std::mutex>();
    const auto writes = std::make_shared<std::vector<Write>>();
    Proxy().SetRule([mutex, writes](const FaultProxy::Chunk& chunk) {
      int devices = 0;
      for (size_t at = 0; (at = chunk.bytes.find("\nDevice:", at + 1)) != std::string::npos;) ++devices;
      const std::lock_guard lock(*mutex);
      if (chunk.toServer && devices > 0) writes->push_back({chunk.link, devices});
    });
    work();
    const std::lock_guard lock(*mutex);
    return *writes;
  }
};

INSTANTIATE_TEST_SUITE_P(Depth, PoolTest, testing::Values(1, 64), testing::PrintToStringParamName());

TEST_P(PoolTest, SixteenHandlersConnectBeforeAnyCall) {
  LoadedModule& module = Load(Yaml(""), {.timer = false});
  EXPECT_EVENTUALLY(Rests(module, 16));
}

TEST_P(PoolTest, LendsTheHandlerThatHasBeenIdleLongest) {
  LoadedModule& module = StartWith(Yaml("warm: 4, max_idle: 4, max_total: 4"));
  // The module's own probe borrows a handler now and then, and so breaks the round.
  EXPECT_TRUE(Eventually([&] {
    std::vector<int> links;
    for (const Write& write : Watch([&module] {
           for (const std::string& serial : Serials(8)) module.GetDevice(serial);
         })) {
      links.push_back(write.link);
    }
    return links.size() == 8 && std::set(links.begin(), links.end()).size() == 4 &&
           std::equal(links.begin(), links.begin() + 4, links.begin() + 4);
  }));
}

TEST_P(PoolTest, GrowsWhenEmptyUpToMaxTotalAndKillsAboveMaxIdle) {
  LoadedModule& module = StartWith(Yaml("warm: 2, max_idle: 3, max_total: 6"));
  HoldRequests();
  Ledger ledger;
  AskAbout(module, Serials(10 * GetParam() * GetParam()), ledger);  // ten loans of full batches
  ASSERT_EVENTUALLY(ClientIds(Server()).size() == 6);
  EXPECT_THROUGHOUT(200ms, module.GetStatus().handlers == 6);
  Proxy().SetRule(nullptr);
  EXPECT_THAT(ledger.Await(), Each(QTSS_ValueNotFound));
  EXPECT_EVENTUALLY(Rests(module, 3));
}

TEST_P(PoolTest, DoesNotGrowWhileRepliesAreOverdue) {
  LoadedModule& module = StartWith(Yaml("warm: 2", "timeout: 4s"));
  ASSERT_EVENTUALLY(module.GetStatus().idleHandlers >= 2);
  HoldRequests();
  Ledger ledger;
  AskAbout(module, {"first"}, ledger);
  std::this_thread::sleep_for(2100ms);
  const int64_t handlers = module.GetStatus().handlers;
  AskAbout(module, Serials(200 * GetParam()), ledger);
  EXPECT_THROUGHOUT(500ms, module.GetStatus().handlers <= handlers || ledger.Count(Easy_OutcomeUnknown) > 0);
}

TEST_P(PoolTest, CallsThatWaitTogetherShareAWriteAndAScriptUnlessTheDepthIsOne) {
  LoadedModule& module = StartWith(Yaml(""));
  RegisterAll(module, {"loads the script"});
  const int64_t scriptsBefore = Server().Calls("evalsha");
  Ledger ledger;
  const std::vector<Write> writes = Watch([&] {
    // Calls made from a callback all wait until it returns.
    Server().Freeze();
    module.SetDevice({"first"}, ledger.Next([&](const void*) {
      for (const std::string& serial : Serials(200)) module.SetDevice({serial}, ledger.Next());
    }));
    Server().Thaw();
    EXPECT_THAT(ledger.Failures(), IsEmpty());
  });
  const int64_t scripts = Server().Calls("evalsha") - scriptsBefore;
  if (GetParam() == 1) {
    EXPECT_THAT(writes, Each(testing::Field(&Write::devices, 1)));
    EXPECT_GE(scripts, 200);
  } else {
    EXPECT_LT(writes.size(), 50u);
    EXPECT_LT(scripts, 50);
  }
}

TEST_P(PoolTest, RefusesAtOnceWhenTooManyCallsWait) {
  LoadedModule& module = StartWith(Yaml("max_pending: 100"));
  HoldRequests();
  Ledger ledger;
  AskAbout(module, Serials(300), ledger);
  EXPECT_EQ(ledger.Count(QTSS_NotConnected), 200u);
  EXPECT_EQ(module.GetStatus().pendingCalls, 100);
  EXPECT_THAT(module.GetDevice("one more").message, HasSubstr("max_pending"));
  Proxy().SetRule(nullptr);
  EXPECT_EVENTUALLY(ledger.Count(QTSS_ValueNotFound) == 100);
  EXPECT_TRUE(Serves(module));
}

TEST_P(PoolTest, ASlowKeyIsNotOvertakenThroughAnotherHandler) {
  LoadedModule& module = StartWith(Yaml(""));
  Proxy().SetRule([](FaultProxy::Chunk& chunk) { chunk.hold = chunk.Has("slow-name"); });
  Ledger ledger;
  module.SetDevice({.serial = "cam", .session = "s", .name = "slow-name"}, ledger.Next());
  for (int i = 0; i < 100; ++i)
    module.SetDevice({.serial = "cam", .session = "s", .name = std::to_string(i)}, ledger.Next());
  EXPECT_THROUGHOUT(200ms, ledger.Pending() == 101 && !Exists("Device:cam"));
  Proxy().SetRule(nullptr);
  EXPECT_TRUE(std::ranges::is_sorted(ledger.Await(), {}, &Ledger::Entry::call));
  EXPECT_EQ(Start().GetDevice("cam")->name, "99");
}

TEST_P(PoolTest, OrdinaryFailuresCostNoConnection) {
  LoadedModule& module = StartWith(Yaml("warm: 2, max_idle: 2, max_total: 2"));
  ASSERT_EVENTUALLY(Rests(module, 2));
  const auto links = ClientIds(Server());
  for (const std::string& serial : Serials(10)) {
    EXPECT_EQ(module.GetAssociatedDarwin(serial), Easy_NoMediaNode);
    EXPECT_EQ(module.GetDevice(serial), QTSS_ValueNotFound);
    EXPECT_FALSE(module.DelDevice(serial).value);
  }
  EXPECT_EQ(ClientIds(Server()), links);
}

TEST_P(PoolTest, FollowsNewSizesAndStillHearsOfChangesAfterShrinking) {
  LoadedModule& module = StartWith(Yaml("warm: 8"));
  Report(module, {{"a", 0}, {"b", 0}});
  ASSERT_OK(module.UpdateStreamInfo({"cam", 1, "a"}));
  ASSERT_EVENTUALLY(module.GetStatus().tracking && LiveNode(module, "cam") == "a");
  ASSERT_OK(module.RereadPrefs(Yaml("warm: 1, max_idle: 1")));
  EXPECT_EVENTUALLY(Rests(module, 1));
  Server().Run({"HSET", "Live:cam/1", "EasyDarwin", "b"});
  EXPECT_EVENTUALLY(LiveNode(module, "cam") == "b");
  ASSERT_OK(module.RereadPrefs(Yaml("warm: 12")));
  EXPECT_EVENTUALLY(Rests(module, 12));
}

TEST_P(PoolTest, LosesNoHandlerAndNoDescriptorInTwentyRestarts) {
  LoadedModule& module = StartWith(Yaml("warm: 4, max_idle: 4, max_total: 4"));
  ASSERT_EVENTUALLY(Rests(module, 4) && module.GetStatus().tracking);
  const size_t descriptors = OpenDescriptors();
  Ledger ledger;
  {
    const Traffic traffic(500, [&](int i) {
      module.SetDevice({std::to_string(i % 50), std::to_string(i)}, ledger.Next());
    });
    for (int restart = 0; restart < 20; ++restart) {
      Server().Restart();
      ASSERT_EVENTUALLY(!Redis().Keys("Device:*").empty());
    }
  }
  EXPECT_THAT(ledger.Failures(kLinkErrors), IsEmpty());
  EXPECT_EVENTUALLY(Rests(module, 4) && module.GetStatus().tracking && OpenDescriptors() <= descriptors);
  EXPECT_TRUE(Serves(module));
}

}  // namespace
}  // namespace easy::test
