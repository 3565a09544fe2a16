#include "tests/integration/RoleTest.h"
#include "tests/support/Crowd.h"

namespace easy::test {
namespace {

using Cameras = std::vector<Easy_ExpectedCamera>;

const std::string kQueue = "Easy:{Health}:Checks";
const std::string kNoGrace = "node_ttl: 10m\nreservation_ttl: 10m\nhealth: {grace: 1ms}";

// The site's alerts after one more check.
Words Check(LoadedModule& module, Deployment& redis, const Cameras& cameras, bool closed = false) {
  std::this_thread::sleep_for(2ms);  // outlasts the least grace
  EXPECT_TRUE(CheckHealth(module, "n", cameras, {.closed = closed}).value);
  Await("the check", [&] { return redis.Run({"XLEN", kQueue}).integer == 0; });
  return ListAlerts(module, "n")->alerts;
}

TEST_P(RoleTest, OfflineDevicesAndChannelsAreAlertsUntilTheyReturn) {
  LoadedModule& first = Start();
  LoadedModule& second = Start();
  const Cameras site = {
      {Text("nvr"), 1}, {Text("gate"), 1}, {Text("nvr"), 2}, {Text("nvr"), 3}, {Text("idle"), 1, true}};
  EXPECT_THAT(Check(first, Redis(), site), ElementsAre("n device_offline gate 0", "n device_offline nvr 0"));
  EXPECT_GT(TtlOf("{Health}:Site:n"), 23h);
  EXPECT_THAT(ListAlerts(second)->alerts, SizeIs(2));
  EXPECT_THAT(Check(first, Redis(), site, /*closed=*/true), IsEmpty());

  ASSERT_OK(first.SetDevice({"gate", "s"}));
  ASSERT_OK(second.SetDevice({.serial = "nvr", .session = "s", .channels = {{2, "", false}, {1}}}));
  EXPECT_THAT(Check(second, Redis(), site),
              ElementsAre("n channel_offline nvr 2", "n channel_offline nvr 3"));
  ASSERT_OK(second.SetDevice({.serial = "nvr", .session = "s", .channels = {{1}, {2}, {3}}}));
  EXPECT_THAT(Check(first, Redis(), site), IsEmpty());
  EXPECT_THAT(ListAlerts(second)->alerts, IsEmpty());
  EXPECT_GT(ListAlerts(second, "n")->checkedAtMs, 0);
  EXPECT_EQ(ListAlerts(second, "never checked")->checkedAtMs, 0);
}

TEST_P(RoleTest, AStreamThatIsAbsentOrStalledIsAnAlertAfterTheGrace) {
  LoadedModule& module = Start("node_ttl: 10m\nreservation_ttl: 10m\nhealth: {grace: 1h}");
  const Cameras site = {{Text("always"), 1, true, true},
                        {Text("asked"), 1, true},
                        {Text("idle"), 1, true},
                        {Text("stalled"), 1, true}};
  Report(module, {{"a", 0}});
  ASSERT_OK(module.GetAssociatedDarwin("asked"));
  ASSERT_OK(module.UpdateStreamInfo({.serial = "stalled", .node = "a", .bitrate = 0}));
  EXPECT_THAT(Check(module, Redis(), site), IsEmpty());
  ASSERT_OK(module.RereadPrefs(Redis().Yaml(kLongTimeout) + kNoGrace));
  EXPECT_THAT(Check(module, Redis(), site), ElementsAre("n stream_absent always 1", "n stream_absent asked 1",
                                                        "n stream_stalled stalled 1"));
  for (const char* serial : {"always", "asked", "stalled"}) {
    ASSERT_OK(module.UpdateStreamInfo({.serial = serial, .node = "a", .bitrate = 800'000}));
  }
  EXPECT_THAT(Check(module, Redis(), site), IsEmpty());
}

TEST_P(RoleTest, ASerialThatKeepsChangingItsConnectionIsFlapping) {
  LoadedModule* nodes[] = {&Start(), &Start()};
  const Cameras site = {{Text("twin"), 1}, {Text("twin"), 2}};
  for (int session = 0; session < 4; ++session) {
    ASSERT_OK(nodes[session % 2]->SetDevice({"twin", std::to_string(session)}));
    EXPECT_EQ(Check(*nodes[0], Redis(), site), session < 3 ? Words{} : Words{"n flapping twin 0"});
  }
  for (LoadedModule* node : nodes)
    ASSERT_OK(node->RereadPrefs(Redis().Yaml(kLongTimeout) + "health: {flap_window: 100ms}"));
  EXPECT_EVENTUALLY(Check(*nodes[0], Redis(), site).empty());
}

TEST_P(RoleTest, TwoWorkersCheckEverySiteAndALargeOne) {
  LoadedModule* nodes[] = {&Start(), &Start()};
  int turn = 0;
  for (const std::string& site : Serials(50, "site")) {
    EXPECT_TRUE(CheckHealth(*nodes[++turn % 2], site, {{Text("gone"), 1}}, {.every_ms = 600'000}).value);
    EXPECT_FALSE(CheckHealth(*nodes[(turn + 1) % 2], site, {}, {.every_ms = 600'000}).value);
  }
  const Words serials = Serials(1000);
  Cameras many;
  for (const std::string& serial : serials) many.push_back({Text(serial), 1});
  EXPECT_THAT(Check(*nodes[0], Redis(), many), SizeIs(1000));
  const Alerts page = ListAlerts(*nodes[1]).value;
  const Alerts rest = ListAlerts(*nodes[1], "", page.nextCursor).value;
  EXPECT_EQ(page.alerts.size() + rest.alerts.size(), 1050u);
  EXPECT_EQ(rest.nextCursor, "");
}

// The worker's link goes dead for good just as it would store what it found, which Redis cannot tell from a
// kill.
class DeadWorkerTest : public ModuleTest {
 protected:
  void LeaveChecksWithADeadWorker(const Words& sites) {
    // They are queued by a node that may take none, as the worker's own calls would be cut with its link.
    Server().Run({"ACL", "SETUSER", "queuer", "on", ">s", "~*", "&*", "+@all", "-xautoclaim"});
    LoadedModule& queuer = StartWith(Redis().Yaml(kLongTimeout + ", username: queuer, password: s"));
    for (const std::string& site : sites) ASSERT_TRUE(CheckHealth(queuer, site, {{Text("gone"), 1}}).value);
    ASSERT_OK(queuer.Shutdown());

    Proxy().SetRule([](FaultProxy::Chunk& chunk) {
      if (!chunk.toServer || !chunk.Has("{Health}:Site:")) return;
      chunk.bytes.clear();
      chunk.cut = true;
    });
    LoadedModule& doomed = Load(RedisYaml(Proxy().Url(), kLongTimeout));
    ASSERT_EVENTUALLY(Redis().Run({"XPENDING", kQueue, "workers"}).items.at(0).integer > 0);
    ASSERT_OK(doomed.Shutdown());
    ASSERT_THAT(Redis().Keys("{Health}:Site:*"), IsEmpty());
  }
};

TEST_F(DeadWorkerTest, ItsChecksAreTakenOver) {
  LeaveChecksWithADeadWorker(Serials(20, "site"));
  LoadedModule& heir = Start("health: {takeover: 100ms}");
  EXPECT_EVENTUALLY(ListAlerts(heir)->alerts.size() == 20);
  EXPECT_EVENTUALLY(Redis().Run({"XLEN", kQueue}).integer == 0);
  EXPECT_EQ(Redis().Run({"XPENDING", kQueue, "workers"}).items.at(0).integer, 0);
}

TEST_F(DeadWorkerTest, ItsCheckCannotUndoALaterOne) {
  LeaveChecksWithADeadWorker({"n"});
  LoadedModule& heir = Start("health: {takeover: 50s}");
  ASSERT_TRUE(CheckHealth(heir, "n", {}).value);
  ASSERT_EVENTUALLY(ListAlerts(heir, "n")->checkedAtMs > 0);
  ASSERT_OK(heir.RereadPrefs(Redis().Yaml(kLongTimeout) + "health: {takeover: 100ms}"));
  ASSERT_EVENTUALLY(Redis().Run({"XLEN", kQueue}).integer == 0);
  EXPECT_THAT(ListAlerts(heir)->alerts, IsEmpty());
}

TEST_F(DeadWorkerTest, StaleChecksAreDropped) {
  LeaveChecksWithADeadWorker({"n"});
  std::this_thread::sleep_for(201ms);  // makes it stale
  LoadedModule& heir = Start("health: {takeover: 100ms, max_age: 200ms}");
  ASSERT_EVENTUALLY(Redis().Run({"XLEN", kQueue}).integer == 0);
  EXPECT_EQ(ListAlerts(heir, "n")->checkedAtMs, 0);
  EXPECT_EQ(Redis().Run({"XPENDING", kQueue, "workers"}).items.at(0).integer, 0);
}

}  // namespace
}  // namespace easy::test
