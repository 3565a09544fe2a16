#include <future>

#include "tests/integration/RoleTest.h"
#include "tests/support/Crowd.h"
#include "tests/support/Events.h"

namespace easy::test {
namespace {

using testing::UnorderedElementsAreArray;

std::string IdOf(LoadedModule& module) { return module.GetStatus().node; }

Words Told(const std::string& type, const Words& serials, const std::string& node) {
  Words events;
  for (const std::string& serial : serials) events.push_back(type + " " + serial + " " + node);
  return events;
}

#define ASSERT_EVENTS(module, start, ...)                            \
  ASSERT_EVENTUALLY((AllEvents(module, start) == Words __VA_ARGS__)) \
      << testing::PrintToString(AllEvents(module, start))

TEST_P(RoleTest, ADeviceIsToldOfWhenItComesMovesAndGoesAndNotWhenItBeatsOrReconnects) {
  LoadedModule& first = Start();
  LoadedModule& second = Start();
  Words told = {"device_online cam " + IdOf(first)};
  for (const char* session : {"a", "a", "b"}) ASSERT_OK(first.SetDevice({"cam", session}));
  ASSERT_EVENTS(second, "device", (told));

  ASSERT_OK(second.SetDevice({"cam", "c"}));
  ASSERT_OK(first.DelDevice("cam", "b"));
  told.push_back("device_moved cam " + IdOf(second) + " " + IdOf(first));
  ASSERT_EVENTS(first, "device", (told));

  for (int twice = 0; twice < 2; ++twice) ASSERT_OK(first.DelDevice("cam", "c"));
  ASSERT_OK(first.SetDevice({"last", "s"}));
  told.insert(told.end(), {"device_offline cam " + IdOf(second), "device_online last " + IdOf(first)});
  ASSERT_EVENTS(first, "device", (told));
}

TEST_P(RoleTest, ADeviceThatFallsSilentOrWhoseNodeStopsGoesOfflineOnce) {
  LoadedModule& observer = Start("node_ttl: 1s");
  LoadedModule& brief = Start("device_ttl: 1s");
  LoadedModule& stopping = Start();
  const Words fleet = Serials(300);
  Words told = Told("device_offline", fleet, IdOf(stopping));
  told.push_back("device_offline silent " + IdOf(brief));
  const std::string down = "node_down " + IdOf(stopping) + " control";
  ASSERT_OK(brief.SetDevice({"silent", "s"}));
  RegisterAll(stopping, fleet);
  ASSERT_EVENTUALLY(AllEvents(observer, "node_up " + IdOf(stopping)).size() == 1);
  ASSERT_OK(stopping.Shutdown());
  ASSERT_EVENTUALLY(AllEvents(observer, down).size() == 1 &&
                    AllEvents(observer, "device_offline").size() >= told.size());
  EXPECT_THROUGHOUT(1s, AllEvents(observer, "device_offline").size() == told.size());
  EXPECT_THAT(AllEvents(observer, "device_offline"), UnorderedElementsAreArray(told));
}

TEST_P(RoleTest, AStreamIsToldOfOnceThoughTwoNodesReportIt) {
  LoadedModule* planes[] = {&Start("node_ttl: 10m"), &Start("node_ttl: 10m")};
  Report(*planes[0], {{"a", 0}});
  for (LoadedModule* plane : planes)
    ASSERT_OK(plane->UpdateStreamInfo({.serial = "nvr", .channel = 7, .node = "a", .publisher = "p"}));
  ASSERT_EVENTS(*planes[0], "stream", {"stream_up nvr 7 a"});
  ASSERT_OK(planes[1]->UpdateStreamInfo(
      {.serial = "nvr", .channel = 7, .node = "a", .live = false, .publisher = "p"}));
  ASSERT_EVENTS(*planes[0], "stream", {"stream_up nvr 7 a", "stream_down nvr 7 a"});
}

TEST_P(RoleTest, AnOldServersComingAndGoingIsToldOfOnceByAllNodesTogether) {
  LoadedModule& module = Start("node_ttl: 1s");
  Start("node_ttl: 1s");
  Redis().Run({"HSET", "EasyDarwin:old", "IP", "192.0.2.9", "HTTP", "10008", "RTSP", "554", "Load", "0"});
  ASSERT_EVENTS(module, "node_up old", {"node_up old media"});
  Redis().Run({"DEL", "EasyDarwin:old"});
  ASSERT_EVENTS(module, "node_down old", {"node_down old media"});
  EXPECT_THROUGHOUT(1s,
                    AllEvents(module, "node_up old").size() + AllEvents(module, "node_down old").size() == 2);
}

TEST_P(RoleTest, AnAlertIsToldOfWhenRaisedAndWhenCleared) {
  LoadedModule& module = Start();
  const std::vector<Easy_ExpectedCamera> site = {{Text("gate"), 1}};
  ASSERT_OK(CheckHealth(module, "north", site, {}));
  ASSERT_EVENTS(module, "alert", {"alert_raised gate north device_offline"});
  ASSERT_OK(module.SetDevice({"gate", "s"}));
  ASSERT_OK(CheckHealth(module, "north", site, {}));
  ASSERT_EVENTS(module, "alert",
                {"alert_raised gate north device_offline", "alert_cleared gate north device_offline"});
}

TEST_P(RoleTest, ChecksOfOneSiteThatAreWorkedOnTogetherRaiseAnAlertOnce) {
  LoadedModule& module = Start();
  const std::vector<Easy_ExpectedCamera> site = {{Text("gate"), 1}};
  const Easy_CheckHealth_Params check{sizeof check, Text("north"), List(site)};
  for (int repeat = 0; repeat < 7; ++repeat)
    module.Dispatch(Easy_CheckHealth_Role, &check, [](const auto&) {});
  ASSERT_OK(CheckHealth(module, "north", site, {}));
  ASSERT_EVENTUALLY(Redis().Run({"XLEN", "Easy:{Health}:Checks"}).integer == 0);
  ASSERT_OK(module.SetDevice({"gate", "s"}));
  ASSERT_OK(CheckHealth(module, "north", site, {}));
  ASSERT_EVENTS(module, "alert",
                {"alert_raised gate north device_offline", "alert_cleared gate north device_offline"});
}

TEST_P(RoleTest, AFollowerGetsEachEventOnceInPagesOfAnySizeThroughAnyNode) {
  LoadedModule* nodes[] = {&Start("node_ttl: 10m"), &Start("node_ttl: 10m")};
  ASSERT_EVENTUALLY(AllEvents(*nodes[0], "node_up").size() == 2);
  std::string cursor = ListEvents(*nodes[0], "now")->nextCursor;
  Words fleet = Serials(1500);
  fleet.emplace_back("3:a \"b\" 幼儿园");
  RegisterAll(*nodes[0], fleet);
  Words followed;
  for (int page = 0; followed.size() < fleet.size(); ++page) {
    const Answer<EventPage> next = ListEvents(*nodes[page % 2], cursor, 1 + page * 7, 20'000);
    ASSERT_OK(next);
    ASSERT_FALSE(next->missed);
    ASSERT_THAT(next->events, SizeIs(AllOf(testing::Ge(1), testing::Le(1 + page * 7))));
    followed.insert(followed.end(), next->events.begin(), next->events.end());
    cursor = next->nextCursor;
  }
  EXPECT_THAT(followed, UnorderedElementsAreArray(Told("device_online", fleet, IdOf(*nodes[0]))));
  EXPECT_EQ(ListEvents(*nodes[1], cursor, 0, 20)->nextCursor, cursor);
}

TEST_P(RoleTest, AWaitForEventsEndsWithTheFirstOrAtShutdown) {
  LoadedModule& module = Start("node_ttl: 10m");
  ASSERT_EVENTUALLY(AllEvents(module).size() == 1);
  const auto wait = [&module] {
    auto waiting = std::async(std::launch::async, [&module, end = ListEvents(module, "now")->nextCursor] {
      return ListEvents(module, end, 0, 30'000);
    });
    Await("the wait", [&module] { return module.GetStatus().pendingCalls > 0; });
    return waiting;
  };
  auto waiting = wait();
  ASSERT_OK(module.SetDevice({"cam", "s"}));
  EXPECT_THAT(waiting.get()->events, ElementsAre("device_online cam " + IdOf(module)));
  waiting = wait();
  ASSERT_OK(module.Shutdown());
  EXPECT_EQ(waiting.wait_for(20s), std::future_status::ready);
}

TEST_P(RoleTest, AFollowerLearnsOnceThatTheLogWasLostAndABadCursorIsRefused) {
  LoadedModule& module = Start("node_ttl: 10m");
  ASSERT_EVENTUALLY(AllEvents(module).size() == 1);
  const std::string before = ListEvents(module, "now")->nextCursor;
  Redis().Run({"DEL", "Easy:{Events}:Log"});
  const Answer<EventPage> gap = ListEvents(module, before, 0, 30'000);
  EXPECT_TRUE(gap->missed);
  ASSERT_OK(module.SetDevice({"cam", "s"}));
  const Answer<EventPage> next = ListEvents(module, gap->nextCursor, 0, 30'000);
  EXPECT_FALSE(next->missed);
  EXPECT_THAT(next->events, SizeIs(1));
  EXPECT_TRUE(ListEvents(module, "1-1.0")->missed);
  for (const char* bad : {"7", "1-2", "+", "1.2-3", "1-2.-3", "a-b.c"})
    EXPECT_EQ(ListEvents(module, bad), QTSS_BadArgument) << bad;
}

}  // namespace
}  // namespace easy::test
