// Redis is absent, crashes, freezes or forgets.
#include "tests/support/ModuleTest.h"

namespace easy::test {
namespace {

using OutageTest = ModuleTest;

TEST_F(OutageTest, StartsWithoutRedisAndServesWhenItComes) {
  Server().Kill();
  LoadedModule& module = Load(Redis().Yaml());
  EXPECT_EQ(module.SetDevice({"early", "s"}), QTSS_NotConnected);
  ExpectCause(module, Server().Address() + ".*refused");
  std::this_thread::sleep_for(5s);
  EXPECT_THAT(Complaints(module, "refused"), SizeIs(1));
  Server().Start();
  EXPECT_EVENTUALLY(Serves(module));
  EXPECT_EVENTUALLY(ListSerials(Start()) == Words{"early"});
}

TEST_F(OutageTest, AFleetIsWholeAgainAfterAnEmptyRestartWithNoHeartbeat) {
  LoadedModule& module = Start();
  const Words fleet = Serials(10000);
  RegisterAll(module, fleet);
  const TimePoint registered = Now();
  Server().Kill();
  std::this_thread::sleep_for(3s);
  Server().Start();
  LoadedModule& observer = Start();
  EXPECT_EVENTUALLY(ListSerials(observer) == fleet);
  const auto remaining = 150s - (Now() - registered);
  EXPECT_LE(TtlOf("Device:" + fleet.front()), remaining + 2s) << "a replay must not lengthen a lease";
  EXPECT_TRUE(Serves(module));
}

TEST_F(OutageTest, EachCallFailsAtItsDeadlineWhileRedisIsFrozen) {
  LoadedModule& module = StartWith(Redis().Yaml());
  const auto links = ClientIds(Server());
  Server().Freeze();
  Ledger ledger;
  {
    // New writes must not put off the deadlines of earlier ones.
    const Traffic traffic(100, [&](int i) { module.SetDevice({std::to_string(i), "s"}, ledger.Next()); });
    ASSERT_EVENTUALLY(ledger.Count(Easy_OutcomeUnknown) > 0 && ledger.Count(QTSS_NotConnected) > 200);
    ExpectCause(module, "answer");
  }
  const std::vector<Ledger::Entry> calls = ledger.Await();
  EXPECT_THAT(calls, Each(testing::AnyOfArray(kLinkErrors)));
  Server().Thaw();
  EXPECT_EVENTUALLY(Serves(module) && ListSerials(module).size() == calls.size());
  EXPECT_EVENTUALLY(!ClientIds(Server()).contains(*links.begin()));
}

TEST_F(OutageTest, ALongOutageUnderLoadCostsNeitherMemoryNorAStormOfConnects) {
  LoadedModule& module = StartWith(Redis().Yaml() + "pool: {warm: 4, max_pending: 1000}");
  Server().Kill();
  std::atomic<int> refused = 0;
  const auto count = [&refused](const Easy_Outcome& outcome) {
    refused += outcome.error == QTSS_NotConnected;
  };
  {
    const Traffic traffic(5000, [&](int i) {
      module.SetDevice({std::to_string(i % 500), std::to_string(i % 500)}, count);
      module.GetAssociatedDarwin(std::to_string(i), 1, count);
    });
    std::this_thread::sleep_for(5s);
    const int64_t heap = HeapBytes();
    const int64_t connects = module.GetStatus().connects;
    const TimePoint start = Now();
    EXPECT_THROUGHOUT(8s, module.GetStatus().pendingCalls <= 1000);
    EXPECT_LT(HeapBytes() - heap, 2'000'000);
    const int links = 4 + 2;  // the pool's, and those for tracking and topology
    EXPECT_LE(module.GetStatus().connects - connects, 2 * links * ((Now() - start) / 1s));
    EXPECT_GT(refused, 10000);
  }
  Server().Start();
  EXPECT_EVENTUALLY(Serves(module) && ListSerials(module).size() == 500);
}

TEST_F(OutageTest, AnOutageOfManyNodeTtlsEndsWithNoRestart) {
  LoadedModule& module = StartWith(Redis().Yaml() + "node_ttl: 600ms");
  RegisterAll(module, {"cam"});
  module.UpdateStreamInfo({"cam", 1, "a"});
  const Traffic reports(10, [&](int) { module.SetMediaNode({"a"}, [](const Easy_Outcome&) {}); });
  Server().Kill();
  ExpectCause(module, "refused");
  EXPECT_THROUGHOUT(6s, module.GetAssociatedDarwin("new") == QTSS_NotConnected);
  Server().Start();
  LoadedModule& observer = Start();
  EXPECT_EVENTUALLY(observer.GetDevice("cam").Ok() && LiveNode(observer, "cam") == "a");
}

TEST_F(OutageTest, AHeartbeatAfterAnOutageLongerThanTheTtlBringsTheDeviceBack) {
  LoadedModule& module = Start("device_ttl: 3s");
  ASSERT_OK(module.SetDevice({"nvr1", "s"}));
  Server().Freeze();
  std::this_thread::sleep_for(5s);
  Server().Thaw();
  ASSERT_OK(module.SetDevice({"nvr1", "s"}));
  EXPECT_TRUE(Exists("Device:nvr1"));
  EXPECT_THAT(ListSerials(module), ElementsAre("nvr1"));
}

TEST_F(OutageTest, AReplayWritesEachRemainingDeviceOnceAndNoneThatLeft) {
  LoadedModule& module = Start();
  const Words fleet = Serials(1000);
  RegisterAll(module, fleet);
  Server().Kill();
  ExpectCause(module, "refused");
  Ledger ledger;
  for (int beat = 0; beat < 30; ++beat) {
    for (const std::string& serial : fleet) module.SetDevice({serial, "s"}, ledger.Next());
  }
  for (int i = 800; i < 1000; ++i) module.DelDevice(fleet[i], "s", ledger.Next());
  ledger.Await();
  Server().Start();
  EXPECT_EVENTUALLY(ListSerials(module) == Words(fleet.begin(), fleet.begin() + 800));
  EXPECT_THROUGHOUT(2s, Redis().Keys("Device:*").size() == 800);
  const int64_t ownKeys = 20;
  EXPECT_THAT(Server().Calls("hset") + Server().Calls("hmset"),
              AllOf(testing::Ge(800), testing::Le(800 + ownKeys)));
}

TEST_F(OutageTest, ADeviceThatLeftInAnOutageIsRemovedFromASavedRedis) {
  LoadedModule& module = Start();
  RegisterAll(module, {"leaves", "stays"});
  Server().Run({"SAVE"});
  Server().Kill();
  EXPECT_THAT(module.DelDevice("leaves", "s").error, testing::AnyOfArray(kLinkErrors));
  Server().Start();
  EXPECT_EVENTUALLY(Redis().Keys("Device:*") == Words{"Device:stays"});
}

TEST_F(OutageTest, AnOldCopyOfRedisBringsNobodyBackWhateverGoodbyesCameAfter) {
  LoadedModule& module = Start();
  for (const char* session : {"first", "second"}) ASSERT_OK(module.SetDevice({"cam", session}));
  ASSERT_OK(module.SetDevice({"stays", "s"}));
  Server().Run({"SAVE"});
  for (const char* session : {"second", "first"}) ASSERT_OK(module.DelDevice("cam", session));
  for (int late = 0; late < 40; ++late) ASSERT_OK(module.DelDevice("cam", std::to_string(late)));
  Server().Restart();
  EXPECT_EVENTUALLY(Redis().Keys("Device:*") == Words{"Device:stays"});
}

TEST_F(OutageTest, AnOldRecordEndsThoughAnotherNodeSaysItsSuccessorsGoodbyeFirst) {
  LoadedModule& module = Start();
  LoadedModule& other = Start();
  ASSERT_OK(module.SetDevice({"cam", "first"}));
  Server().Run({"COPY", "Device:cam", "old copy"});
  ASSERT_OK(module.DelDevice("cam", "first"));
  ASSERT_OK(module.SetDevice({"cam", "second"}));
  ASSERT_OK(module.DelDevice("cam", "second"));
  Server().Run({"RENAME", "old copy", "Device:cam"});
  ASSERT_OK(other.DelDevice("cam", "second"));
  Server().Run({"CLIENT", "KILL", "TYPE", "pubsub"});
  EXPECT_EVENTUALLY(!Exists("Device:cam"));
}

TEST_F(OutageTest, AHundredUnloadsWithWorkPendingLeaveNothingBehind) {
  ASSERT_OK(Start().Shutdown());
  const size_t descriptors = OpenDescriptors();
  const size_t threads = RunningThreads();
  for (int cycle = 0; cycle < 100; ++cycle) {
    Ledger ledger;
    {
      LoadedModule module(Redis().Yaml("timeout: 100ms") + "pool: {warm: 2}");
      if (cycle % 2 == 0) module.AwaitReady();
      Server().Freeze();
      for (const std::string& serial : Serials(50)) module.SetDevice({serial}, ledger.Next());
    }
    ASSERT_EQ(ledger.Pending(), 0u) << "cycle " << cycle;
    Server().Thaw();
  }
  EXPECT_EVENTUALLY(OpenDescriptors() <= descriptors && RunningThreads() <= threads);
}

}  // namespace
}  // namespace easy::test
