#include "tests/integration/RoleTest.h"

namespace easy::test {
namespace {

using testing::FieldsAre;
using Shares = std::map<std::string, int>;

// No node or reservation lapses within a test.
const std::string kLasting = "node_ttl: 5m\nreservation_ttl: 5m\n";

// Asks for channel 1 of each at once, and gives the nodes in the same order. A failure gives none.
Words Place(LoadedModule& module, const Words& serials) {
  Words nodes(serials.size());
  Ledger ledger;
  for (size_t i = 0; i < serials.size(); ++i) {
    module.GetAssociatedDarwin(serials[i], 1, ledger.Next([&node = nodes[i]](const void* route) {
      node = View(static_cast<const QTSS_GetAssociatedDarwin_Result*>(route)->node);
    }));
  }
  EXPECT_THAT(ledger.Failures({Easy_NoMediaNode}), IsEmpty());
  return nodes;
}

Shares Spread(LoadedModule& module, int streams) {
  Shares shares;
  for (const std::string& node : Place(module, Serials(streams))) ++shares[node];
  return shares;
}

int64_t Reserved(LoadedModule& module) { return module.ListMediaNodes()->at(0).reserved; }

TEST_P(RoleTest, WithNoMediaNodeNothingIsPlaced) {
  LoadedModule& module = Start();
  EXPECT_EQ(module.GetAssociatedDarwin("cam"), Easy_NoMediaNode);
  EXPECT_EQ(module.DrainMediaNode("a", true), QTSS_ValueNotFound);
  EXPECT_OK(module.ListMediaNodes());
  EXPECT_THAT(module.ListMediaNodes().value, IsEmpty());
}

TEST_P(RoleTest, MediaNodesAreListedByNameOnEveryControlNode) {
  LoadedModule& early = Start(kLasting);
  LoadedModule& module = Start(kLasting);
  ASSERT_OK(module.SetMediaNode({"b", "media-b.a-long-name.example.org", 80, 554, 7, 3, 50, "mediamtx"}));
  ASSERT_OK(module.SetMediaNode({"a", "192.0.2.5", 81, 555, 2}));
  EXPECT_EVENTUALLY(early.ListMediaNodes()->size() == 2);
  for (LoadedModule* asked : {&module, &early, &Start()}) {
    EXPECT_THAT(asked->ListMediaNodes().value,
                ElementsAre(FieldsAre("a", "192.0.2.5", 81, 555, 2, 1, 0, "easydarwin", 0, false),
                            FieldsAre("b", "media-b.a-long-name.example.org", 80, 554, 7, 3, 50, "mediamtx",
                                      0, false)));
  }
}

TEST_P(RoleTest, AStreamIsReservedUntilItIsLiveAndThenFound) {
  LoadedModule& module = Start(kLasting);
  Report(module, {{"a", 9}});
  ASSERT_OK(module.SetMediaNode({"b", "192.0.2.2", 80, 554, 1}));
  EXPECT_THAT(module.GetAssociatedDarwin("cam", 3).value, FieldsAre("b", "192.0.2.2", 80, 554, false));
  EXPECT_FALSE(Exists("Live:cam/3"));
  Report(module, {{"a", 0}});
  EXPECT_EQ(module.GetAssociatedDarwin("cam", 3)->node, "b");
  ASSERT_OK(module.UpdateStreamInfo({"cam", 3, "b"}));
  EXPECT_THAT(module.GetAssociatedDarwin("cam", 3).value, FieldsAre("b", "192.0.2.2", 80, 554, true));
  EXPECT_EQ(module.GetAssociatedDarwin("cam", 4)->node, "a");
  ASSERT_OK(module.UpdateStreamInfo({"cam", 3, "b", false}));
  EXPECT_FALSE(module.GetAssociatedDarwin("cam", 3)->isOn);
}

TEST_P(RoleTest, ABurstIsSpreadWithNoNewReport) {
  LoadedModule& module = Start(kLasting);
  Report(module, {{"a", 0}, {"b", 1}, {"c", 2}});
  EXPECT_EQ(Spread(module, 300), (Shares{{"a", 101}, {"b", 100}, {"c", 99}}));
}

TEST_P(RoleTest, NodesGetStreamsInProportionToTheirWeight) {
  LoadedModule& module = Start(kLasting);
  ASSERT_OK(module.SetMediaNode({.node = "a", .weight = 1}));
  ASSERT_OK(module.SetMediaNode({.node = "b", .weight = 3}));
  EXPECT_EQ(Spread(module, 40), (Shares{{"a", 10}, {"b", 30}}));
}

TEST_P(RoleTest, AFullNodeGetsNoMore) {
  LoadedModule& module = Start(kLasting);
  ASSERT_OK(module.SetMediaNode({.node = "a", .load = 1, .capacity = 3}));
  ASSERT_OK(module.SetMediaNode({.node = "b", .load = 50, .capacity = 55}));
  EXPECT_EQ(Spread(module, 10), (Shares{{"a", 2}, {"b", 5}, {"", 3}}));
}

TEST_P(RoleTest, ADrainingNodeKeepsItsStreamsAndGetsNoNewOnes) {
  LoadedModule& module = Start(kLasting);
  LoadedModule& other = Start(kLasting);
  Report(module, {{"a", 0}, {"b", 100}});
  ASSERT_OK(module.UpdateStreamInfo({"live", 1, "a"}));
  ASSERT_OK(other.DrainMediaNode("a", true));
  Report(module, {{"a", 1}});
  EXPECT_EQ(Spread(other, 5), (Shares{{"b", 5}}));
  EXPECT_EVENTUALLY(module.ListMediaNodes()->at(0).draining);
  EXPECT_EQ(module.GetAssociatedDarwin("new")->node, "b");
  EXPECT_EQ(LiveNode(module, "live"), "a");
  ASSERT_OK(module.DrainMediaNode("a", false));
  EXPECT_EQ(module.GetAssociatedDarwin("newer")->node, "a");
}

TEST_P(RoleTest, ParallelRequestsForOneStreamGetOneNodeThroughAnyControlNode) {
  LoadedModule& first = Start(kLasting);
  Report(first, {{"a", 0}, {"b", 0}, {"c", 0}});
  LoadedModule& second = Start(kLasting);
  const Words serials = Serials(200);
  Words backwards;
  std::thread rival([&] { backwards = Place(second, Words(serials.rbegin(), serials.rend())); });
  const Words forwards = Place(first, serials);
  rival.join();
  EXPECT_EQ(forwards, Words(backwards.rbegin(), backwards.rend()));
  EXPECT_EQ(Spread(first, 200), (Shares{{"a", 67}, {"b", 67}, {"c", 66}}));
}

TEST_P(RoleTest, AReservationEndsAtTheFirstReportAfterItsStreamArrived) {
  LoadedModule& module = Start(kLasting);
  Report(module, {{"a", 0}});
  Spread(module, 2);
  Report(module, {{"a", 0}});
  EXPECT_EQ(Reserved(module), 2);
  ASSERT_OK(module.UpdateStreamInfo({Serials(1)[0], 1, "a"}));
  EXPECT_EQ(Reserved(module), 2);
  Report(module, {{"a", 1}});
  EXPECT_EQ(Reserved(module), 1);
}

TEST_P(RoleTest, AReservationLapsesWhenItsStreamNeverComes) {
  LoadedModule& module = Start("node_ttl: 5m\nreservation_ttl: 500ms");
  ASSERT_OK(module.SetMediaNode({.node = "a", .capacity = 1}));
  const TimePoint start = Now();
  ASSERT_OK(module.GetAssociatedDarwin("never"));
  EXPECT_EVENTUALLY(module.GetAssociatedDarwin("next").Ok());
  EXPECT_GE(Now() - start, 450ms);
  EXPECT_EVENTUALLY(Reserved(module) == 0);
}

TEST_P(RoleTest, RepeatedEndsDoNotMakeALoadNegative) {
  LoadedModule& module = Start(kLasting);
  Report(module, {{"a", 3}, {"b", 3}});
  const Words old = Serials(3, "old");
  for (const std::string& serial : old) ASSERT_OK(module.UpdateStreamInfo({serial, 1, "a"}));
  Redis().Run({"DEL", "EasyDarwin:a"});
  Report(module, {{"a", 0}});
  for (int i = 0; i < 6; ++i) EXPECT_OK(module.UpdateStreamInfo({old[i % 3], 1, "a", false}));
  EXPECT_EQ(module.ListMediaNodes()->at(0).load + Reserved(module), 0);
  EXPECT_EQ(Spread(module, 9), (Shares{{"a", 6}, {"b", 3}}));
}

TEST_P(RoleTest, AStreamWhoseNodeDiedIsPlacedAnew) {
  LoadedModule& module = Start(kLasting);
  Report(module, {{"b", 100}});
  LoadedModule& reporter = Start(kLasting);
  EXPECT_EVENTUALLY(reporter.SetMediaNode({"a"}).Ok() && module.ListMediaNodes()->size() == 2);
  EXPECT_EQ(module.GetAssociatedDarwin("reserved")->node, "a");
  ASSERT_OK(module.UpdateStreamInfo({"live", 1, "a"}));
  EXPECT_EVENTUALLY(LiveNode(module, "live") == "a");
  ASSERT_OK(reporter.RereadPrefs(Redis().Yaml(kLongTimeout) + "node_ttl: 1s"));
  ASSERT_OK(reporter.SetMediaNode({"a"}));
  EXPECT_EVENTUALLY(module.GetAssociatedDarwin("live")->node == "b");
  EXPECT_EQ(LiveNode(module, "live"), "");
  EXPECT_EQ(module.GetAssociatedDarwin("reserved")->node, "b");
  ASSERT_OK(module.UpdateStreamInfo({"live", 1, "b"}));
  EXPECT_EQ(LiveNode(module, "live"), "b");
}

TEST_P(RoleTest, OnlyItsPublisherEndsAStream) {
  LoadedModule& module = Start(kLasting);
  Report(module, {{"a", 0}, {"b", 0}});
  ASSERT_OK(module.UpdateStreamInfo({"cam", 1, "a", true, "p1"}));
  ASSERT_OK(module.UpdateStreamInfo({"cam", 1, "a", true, "p2"}));
  module.UpdateStreamInfo({"cam", 1, "a", false, "p1"});
  module.UpdateStreamInfo({"cam", 1, "a", false, "p1"});
  module.UpdateStreamInfo({"cam", 1, "b", false, "p2"});
  EXPECT_EQ(LiveNode(module, "cam"), "a");
  EXPECT_OK(Start().UpdateStreamInfo({"cam", 1, "a", false, "p2"}));
  EXPECT_FALSE(Exists("Live:cam/1"));
}

TEST_P(RoleTest, AStreamThatIsNotRefreshedExpires) {
  LoadedModule& module = Start(kLasting + "stream_ttl: 2s");
  Report(module, {{"a", 0}});
  ASSERT_EVENTUALLY(module.UpdateStreamInfo({"cam", 1, "a"}).Ok() && LiveNode(module, "cam") == "a");
  EXPECT_EVENTUALLY(!Exists("Live:cam/1") && LiveNode(module, "cam").empty());
}

TEST_P(RoleTest, ACachedRouteFollowsChangesMadeElsewhere) {
  LoadedModule& writer = Start(kLasting);
  Report(writer, {{"a", 0}, {"b", 0}});
  LoadedModule& reader = Start(kLasting);
  for (const std::string& serial : Serials(6)) {
    for (const char* node : {"a", "b"}) {
      ASSERT_OK(writer.UpdateStreamInfo({serial, 1, node}));
      EXPECT_EVENTUALLY(LiveNode(reader, serial) == node);
    }
  }
  ASSERT_OK(writer.SetMediaNode({"b", "192.0.2.99"}));
  EXPECT_EVENTUALLY(reader.GetAssociatedDarwin(Serials(1)[0])->ip == "192.0.2.99");
}

TEST_P(RoleTest, ALateReportThroughAnotherNodeBringsNoEndedStreamBack) {
  LoadedModule& module = Start();
  Report(module, {{"a", 0}});
  for (const char* publisher : {"p1", "p2"}) {
    for (const bool live : {true, false})
      ASSERT_OK(module.UpdateStreamInfo({"cam", 1, "a", live, publisher}));
  }
  EXPECT_EQ(Start().UpdateStreamInfo({"cam", 1, "a", true, "p1"}), Easy_Superseded);
  EXPECT_EQ(LiveNode(module, "cam"), "");
}

TEST_P(RoleTest, AMediaNodeOfAnyKindIsFoundAfterAFlushAndNeedsAnAddress) {
  LoadedModule& module = Start("node_ttl: 5m");
  EXPECT_EQ(module.SetMediaNode({"a", "no address"}), QTSS_BadArgument);
  ASSERT_OK(module.SetMediaNode({.node = "a", .ip = "2001:db8::1", .kind = "mediamtx"}));
  Redis().RunOnMasters({"FLUSHALL"});
  ASSERT_EVENTUALLY(Exists("Easy:MediaNode:a"));
  LoadedModule& later = Start();
  EXPECT_EVENTUALLY(later.ListMediaNodes()->size() == 1);
}

}  // namespace
}  // namespace easy::test
