// What a monitor asks: searches, the lists of streams and control nodes, and calls that are not counted.
#include <fmt/core.h>

#include "tests/integration/RoleTest.h"

namespace easy::test {
namespace {

DevicePage Search(LoadedModule& module, Easy_ListDevices_Params params) {
  params.size = sizeof params;
  const auto page = module.Ask<Easy_ListDevices_Result>(Easy_RedisListDevices_Role, &params);
  EXPECT_OK(page);
  return page.value;
}

// The serials of every page, each page on a line.
Words SearchAll(LoadedModule& module, Easy_ListDevices_Params params) {
  Words pages;
  std::string cursor;
  do {
    params.cursor = Text(cursor);
    const DevicePage page = Search(module, params);
    std::string& serials = pages.emplace_back();
    for (const Device& device : page.devices) serials += (serials.empty() ? "" : " ") + device.serial;
    cursor = page.nextCursor;
  } while (!cursor.empty());
  return pages;
}

// The totals, the streams, and then the cursor if there is one.
std::string Streams(LoadedModule& module, Easy_ListStreams_Params params = {}) {
  params.size = sizeof params;
  std::string text;
  EXPECT_OK(module.Send(Easy_ListStreams_Role, &params, nullptr, [&text](const void* result) {
    const auto& page = *static_cast<const Easy_ListStreams_Result*>(result);
    text = fmt::format("{} streams, {} viewers:", page.total_streams, page.total_viewers);
    for (size_t index = 0; index < page.streams.count; ++index) {
      const auto& stream = At<Easy_Stream>(page.streams, index);
      text += fmt::format(" {}/{}@{}={}x{}", View(stream.serial), stream.channel, View(stream.node),
                          stream.viewers, stream.bitrate);
    }
    if (page.next_cursor.size > 0) text += fmt::format(" then {}", View(page.next_cursor));
  }));
  return text;
}

// Each node's devices by its port, and the total as port 0.
using Counts = std::map<int64_t, int64_t>;
Counts DevicesByPort(LoadedModule& module) {
  Counts counts;
  EXPECT_OK(module.Send(Easy_ListControlNodes_Role, nullptr, nullptr, [&counts](const void* result) {
    const auto& listing = *static_cast<const Easy_ListControlNodes_Result*>(result);
    counts[0] = listing.total_devices;
    for (size_t index = 0; index < listing.nodes.count; ++index) {
      const auto& node = At<Easy_ControlNode>(listing.nodes, index);
      counts[node.port] = node.old ? -1 : node.devices;
    }
  }));
  return counts;
}

TEST_P(RoleTest, FindsDevicesByTheStartOfTheirSerialAtEveryNode) {
  LoadedModule& one = Start("node_ttl: 5m");
  RegisterAll(one, {"ca", "cam", "cam2", "can"});
  RegisterAll(Start("node_ttl: 5m", {.port = 10001}), {"Cam", "cam1", "cam门"});
  ASSERT_EVENTUALLY(ListSerials(one).size() == 7);
  EXPECT_THAT(SearchAll(one, {.limit = 2, .prefix = Text("cam")}), ElementsAre("cam cam1", "cam2 cam门"));
  EXPECT_THAT(SearchAll(one, {.prefix = Text("*")}), ElementsAre(""));
  EXPECT_THAT(Search(one, {.cursor = Text("d"), .prefix = Text("cam")}).devices, IsEmpty());
}

TEST_P(RoleTest, SearchesNamesAndTagsInPagesOfBoundedCost) {
  LoadedModule& module = Start();
  RegisterAll(module, Serials(2500));
  EXPECT_OK(module.SetDevice({.serial = "a", .name = "Front Gate"}));
  EXPECT_OK(module.SetDevice({.serial = "b", .type = "gate"}));
  EXPECT_OK(module.SetDevice({.serial = "x", .tag = "GATES"}));
  EXPECT_OK(module.SetDevice({.serial = "y-gate"}));
  EXPECT_THAT(SearchAll(module, {.contains = Text("gAte")}), ElementsAre("a", "x y-gate"));
  EXPECT_THAT(SearchAll(module, {.limit = 1, .contains = Text("gate")}), ElementsAre("a", "x", "y-gate"));
  EXPECT_THAT(SearchAll(module, {.prefix = Text("y"), .contains = Text("gate")}), ElementsAre("y-gate"));
}

TEST_P(RoleTest, CountsTheDevicesOfEveryControlNode) {
  LoadedModule& one = Start("node_ttl: 5m");
  LoadedModule& other = Start("node_ttl: 5m", {.port = 10001});
  RegisterAll(one, Serials(3));
  RegisterAll(other, Serials(200, "nvr"));
  EXPECT_EVENTUALLY(DevicesByPort(one) == (Counts{{0, 203}, {10000, 3}, {10001, 200}}));

  RegisterAll(other, Serials(1));
  EXPECT_OK(one.DelDevice("cam000001", "s"));
  EXPECT_EVENTUALLY(DevicesByPort(one) == (Counts{{0, 202}, {10000, 1}, {10001, 201}}));

  other.Shutdown();
  Redis().Run({"HSET", "EasyCMS:old", "IP", "192.0.2.9", "Port", "10002", "Load", "5"});
  Redis().Run({"PEXPIRE", "EasyCMS:old", "300000"});
  EXPECT_EVENTUALLY(DevicesByPort(one) == (Counts{{0, 1}, {10000, 1}, {10002, -1}}));
}

TEST_P(RoleTest, ListsAndCountsTheStreamsThatAnyNodeWasToldOf) {
  LoadedModule& one = Start();
  LoadedModule& other = Start("", {.port = 10001});
  EXPECT_EQ(Streams(one), "0 streams, 0 viewers:");
  EXPECT_OK(one.UpdateStreamInfo({.serial = "n", .channel = 2, .node = "a", .bitrate = 900, .viewers = 3}));
  EXPECT_OK(other.UpdateStreamInfo({.serial = "n", .channel = 7, .node = "b c", .viewers = 4}));
  EXPECT_OK(other.UpdateStreamInfo({.serial = "n2", .node = "a"}));
  EXPECT_EVENTUALLY(Streams(one) == "3 streams, 7 viewers: n/2@a=3x900 n/7@b c=4x0 n2/1@a=0x0");
  EXPECT_EQ(Streams(one, {.limit = 1}), "3 streams, 7 viewers: n/2@a=3x900 then n/2");
  EXPECT_EQ(Streams(one, {.cursor = Text("n/2"), .limit = 1, .prefix = Text("n/")}),
            "3 streams, 7 viewers: n/7@b c=4x0");

  EXPECT_OK(one.UpdateStreamInfo({.serial = "n", .channel = 2, .node = "a", .viewers = 1}));
  EXPECT_OK(other.UpdateStreamInfo({.serial = "n", .channel = 7, .node = "b c", .live = false}));
  EXPECT_EVENTUALLY(Streams(other) == "2 streams, 1 viewers: n/2@a=1x0 n2/1@a=0x0");
}

TEST_P(RoleTest, AStreamThatMovedStaysListedAfterItsLateEnd) {
  LoadedModule& module = Start();
  EXPECT_OK(module.UpdateStreamInfo({.serial = "cam", .node = "a", .publisher = "1", .viewers = 5}));
  EXPECT_OK(module.UpdateStreamInfo({.serial = "cam", .node = "b", .publisher = "2", .viewers = 2}));
  module.UpdateStreamInfo({.serial = "cam", .node = "a", .live = false, .publisher = "1"});
  EXPECT_OK(module.UpdateStreamInfo({.serial = "last", .node = "a"}));
  EXPECT_EVENTUALLY(Streams(module) == "2 streams, 2 viewers: cam/1@b=2x0 last/1@a=0x0");
}

TEST_P(RoleTest, StreamsThatAreNoLongerReportedLeaveTheIndex) {
  LoadedModule& brief = Start("stream_ttl: 3s");
  LoadedModule& lasting = Start("", {.port = 10001});
  const Stream kept{.serial = "kept", .node = "a", .viewers = 1};
  ASSERT_EVENTUALLY(lasting.UpdateStreamInfo(kept).Ok() &&
                    brief.UpdateStreamInfo({.serial = "lost", .node = "a", .viewers = 9}).Ok() &&
                    Streams(lasting).starts_with("2 streams, 10 viewers"));
  EXPECT_EVENTUALLY(lasting.UpdateStreamInfo(kept).Ok() &&
                    Streams(lasting) == "1 streams, 1 viewers: kept/1@a=1x0");
  EXPECT_EQ(Redis().Run({"ZCARD", "{Streams}:Names"}).integer, 1);
}

TEST_P(RoleTest, AnUncountedCallIsServedAndLeavesNoTrace) {
  LoadedModule& module = Start();
  EXPECT_OK(module.Call(Easy_ListControlNodes_Role | EASY_UNCOUNTED, nullptr));
  EXPECT_OK(module.Call(Easy_RedisListMediaNodes_Role, nullptr));
  Words counted;
  const Easy_ListCallStats_Params all{sizeof all};
  EXPECT_OK(module.Send(Easy_ListCallStats_Role, &all, nullptr, [&counted](const void* result) {
    const Easy_List apis = static_cast<const Easy_ListCallStats_Result*>(result)->apis;
    for (size_t index = 0; index < apis.count; ++index)
      counted.emplace_back(View(At<Easy_CallStats>(apis, index).api));
  }));
  EXPECT_THAT(counted, ElementsAre("ListMediaNodes"));
}

}  // namespace
}  // namespace easy::test
