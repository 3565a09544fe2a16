// What the log of events says when nodes or Redis fail.
#include "tests/support/Events.h"
#include "tests/support/ModuleTest.h"

namespace easy::test {
namespace {

class EventFaultsTest : public ModuleTest {
 protected:
  // The serials in the events of that type, sorted, with any repeats.
  static Words SerialsIn(LoadedModule& module, const std::string& type) {
    Words serials;
    for (const std::string& event : AllEvents(module, type)) {
      const size_t start = type.size() + 1;
      serials.push_back(event.substr(start, event.find(' ', start) - start));
    }
    std::ranges::sort(serials);
    return serials;
  }
};

TEST_F(EventFaultsTest, ACrashedNodesDevicesGoOfflineOnceEachAndReturnIfItWasOnlyCutOff) {
  const std::string settings = "node_ttl: 6s";
  LoadedModule& victim = StartWith(RedisYaml(Proxy().Url(), "timeout: 5s") + settings);
  LoadedModule& survivor = Start(settings);
  for (int more = 0; more < 2; ++more) Start(settings);
  const Words fleet = Serials(2000);
  RegisterAll(victim, fleet);
  const std::string down = "node_down " + victim.GetStatus().node;
  ASSERT_EVENTUALLY(SerialsIn(survivor, "device_online") == fleet &&
                    AllEvents(survivor, "node_up " + victim.GetStatus().node).size() == 1);

  Proxy().SetRule([](FaultProxy::Chunk& chunk) { chunk.cut = true, chunk.bytes.clear(); });
  ASSERT_OK(survivor.SetDevice({fleet[0], "moved in time"}));
  ASSERT_OK(survivor.DelDevice(fleet[1], "s"));
  Redis().Run({"DEL", "Device:" + fleet[2]});  // as if it had expired
  const Words gone(fleet.begin() + 1, fleet.end());
  ASSERT_EVENTUALLY(SerialsIn(survivor, "device_offline") == gone && AllEvents(survivor, down).size() == 1);
  EXPECT_THROUGHOUT(4s,
                    SerialsIn(survivor, "device_offline") == gone && AllEvents(survivor, down).size() == 1);
  EXPECT_THAT(Redis().Keys("Device:*"), ElementsAre("Device:" + fleet[0]));

  Proxy().SetRule(nullptr);
  EXPECT_EVENTUALLY(ListSerials(survivor).size() == fleet.size() - 1);
  EXPECT_EVENTUALLY(SerialsIn(survivor, "device_online").size() >= 2 * fleet.size() - 2);
}

TEST_F(EventFaultsTest, NobodyGoesOfflineBecauseRedisWasFrozenForLongerThanANodeLives) {
  LoadedModule* nodes[] = {&StartWith(Redis().Yaml() + "node_ttl: 4s"),
                           &StartWith(Redis().Yaml() + "node_ttl: 4s")};
  ASSERT_EVENTUALLY(nodes[0]->SetDevice({"a", "s"}).Ok() && nodes[1]->SetDevice({"b", "s"}).Ok());
  ASSERT_EVENTUALLY(AllEvents(*nodes[0], "node_up").size() == 2);
  Server().Freeze();
  std::this_thread::sleep_for(6s);
  Server().Thaw();
  ASSERT_EVENTUALLY(ListSerials(*nodes[0]).size() == 2);
  EXPECT_THROUGHOUT(
      5s, AllEvents(*nodes[0], "device_offline").empty() && AllEvents(*nodes[0], "node_down").empty());
}

TEST_F(EventFaultsTest, NobodyGoesOfflineBecauseRedisWasOutOfMemoryForLongerThanANodeLives) {
  LoadedModule* nodes[] = {&Start("node_ttl: 4s"), &Start("node_ttl: 4s")};
  ASSERT_OK(nodes[0]->SetDevice({"a", "s"}));
  ASSERT_OK(nodes[1]->SetDevice({"b", "s"}));
  ASSERT_EVENTUALLY(AllEvents(*nodes[0], "node_up").size() == 2);
  std::this_thread::sleep_for(4s);  // after which they trust the roll
  Server().Run({"CONFIG", "SET", "maxmemory", "1"});
  ASSERT_EVENTUALLY(Redis().Keys("EasyCMS:*").empty());
  EXPECT_THROUGHOUT(5s, Redis().Keys("Device:*").size() == 2);
  Server().Run({"CONFIG", "SET", "maxmemory", "0"});
  ASSERT_EVENTUALLY(ListSerials(*nodes[0]).size() == 2);
  EXPECT_THROUGHOUT(
      1s, AllEvents(*nodes[0], "device_offline").empty() && AllEvents(*nodes[0], "node_down").empty());
}

TEST_F(EventFaultsTest, AnEndIsToldHoweverLongRedisIsAway) {
  LoadedModule& module = Start("device_ttl: 1s");
  Server().Kill();
  ExpectCause(module, "refused");
  for (const char* serial : {"leaves", "silent", "silent then leaves"}) module.SetDevice({serial, "s"});
  module.DelDevice("leaves", "s");
  ASSERT_EVENTUALLY(module.GetStatus().devices == 0);
  module.DelDevice("silent then leaves", "s");
  std::this_thread::sleep_for(2s);
  Server().Start();
  EXPECT_EVENTUALLY(AllEvents(module, "device_offline").size() == 3);
}

TEST_F(EventFaultsTest, NoEventIsLostOrDoubledWhenRepliesAreLost) {
  LoadedModule& observer = Start();
  LoadedModule& module = StartWith(RedisYaml(Proxy().Url()));
  const auto replies = std::make_shared<std::atomic<int>>();
  Proxy().SetRule([replies](FaultProxy::Chunk& chunk) {
    chunk.cut = !chunk.toServer && chunk.name == "easyredis" && chunk.Has(":") &&
                !chunk.Has("redis_version") && ++*replies % 5 == 0;
    if (chunk.cut) chunk.bytes.clear();
  });
  const Words fleet = Serials(60);
  for (const std::string& serial : fleet) module.SetDevice({serial, "s"});
  EXPECT_EVENTUALLY(SerialsIn(observer, "device_online") == fleet)
      << SerialsIn(observer, "device_online").size();
  for (const std::string& serial : fleet) module.DelDevice(serial, "s");
  EXPECT_EVENTUALLY(SerialsIn(observer, "device_offline") == fleet)
      << SerialsIn(observer, "device_offline").size();
  Proxy().SetRule(nullptr);
  EXPECT_GE(*replies, 10);
}

}  // namespace
}  // namespace easy::test
