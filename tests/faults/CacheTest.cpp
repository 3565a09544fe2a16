// Memory must stop answering when it can no longer be sure.
#include "tests/support/ModuleTest.h"

namespace easy::test {
namespace {

class CacheTest : public ModuleTest {
 protected:
  // A reader that has been asked for the stream "cam", which another host holds on node a.
  LoadedModule& StartReader(const std::string& yaml) {
    Report(Start("node_ttl: 5m"), {{"a", 0}, {"b", 0}});
    MoveStream("a");
    LoadedModule& reader = StartWith(yaml);
    EXPECT_THROUGHOUT(100ms, LiveNode(reader, "cam") == "a");
    return reader;
  }

  void MoveStream(const std::string& node) {
    Server().Run({"HSET", "Live:cam/1", "EasyDarwin", node});
    Server().Run({"EXPIRE", "Live:cam/1", "150"});
  }
};

TEST_F(CacheTest, AChangeMadeWhileTheTrackingLinkIsClosedIsNotMissed) {
  LoadedModule& reader = StartReader(Redis().Yaml(kLongTimeout));
  for (const char* node : {"b", "a", "b"}) {
    ASSERT_EVENTUALLY(reader.GetStatus().tracking && !LiveNode(reader, "cam").empty());
    for (const Words& step : {Words{"MULTI"}, {"CLIENT", "KILL", "TYPE", "pubsub"}}) Server().Run(step);
    MoveStream(node);
    Server().Run({"EXEC"});
    EXPECT_EVENTUALLY(LiveNode(reader, "cam") == node);
  }
}

TEST_F(CacheTest, IsBypassedWhileTheTrackingLinkStalls) {
  LoadedModule& reader = StartReader(RedisYaml(Proxy().Url(), "timeout: 2s"));
  ASSERT_EVENTUALLY(reader.GetStatus().tracking && LiveNode(reader, "cam") == "a");
  Proxy().SetRule([](FaultProxy::Chunk& chunk) { chunk.hold = chunk.name == "easyredis-watch"; });
  MoveStream("b");
  EXPECT_EVENTUALLY(LiveNode(reader, "cam") == "b" && !reader.GetStatus().tracking);
  MoveStream("a");
  EXPECT_EQ(LiveNode(reader, "cam"), "a");
  Proxy().SetRule(nullptr);
  EXPECT_EVENTUALLY(reader.GetStatus().tracking);
}

TEST_F(CacheTest, ResultsStayRightWhereTrackingIsRefused) {
  Deploy<SingleServer>({.config = "user cms on >secret ~* &* +@all -client"});
  const std::string yaml = Redis().Yaml(kLongTimeout + ", username: cms, password: secret");
  LoadedModule& reader = StartReader(yaml);
  EXPECT_FALSE(reader.GetStatus().tracking);
  EXPECT_THAT(reader.GetStatus().warning, HasSubstr("TRACKING"));
  MoveStream("b");
  EXPECT_EQ(LiveNode(reader, "cam"), "b");

  LoadedModule& other = StartWith(yaml);
  ASSERT_OK(reader.SetDevice({"cam", "old"}));
  ASSERT_OK(other.SetDevice({"cam", "new"}));
  EXPECT_EVENTUALLY(reader.SetDevice({"cam", "old"}) == Easy_Superseded);
  EXPECT_EQ(reader.GetDevice("cam")->node, other.GetStatus().node);
  EXPECT_EVENTUALLY(other.SetMediaNode({"c"}).Ok() && reader.ListMediaNodes()->size() == 3);
  Server().Run({"FLUSHALL"});
  EXPECT_EVENTUALLY(other.SetDevice({"cam", "new"}).Ok() && Exists("Device:cam"));
  EXPECT_THAT(Complaints(reader, "TRACKING"), SizeIs(1));
}

TEST_F(CacheTest, AnEntryEndsWithItsTtlThoughRedisReportsNoExpiry) {
  LoadedModule& reader = StartReader(Redis().Yaml(kLongTimeout));
  // Among this many keys with a TTL, Redis comes across an expired one only after minutes.
  Server().Run({"EVAL", "for i = 1, 50000 do redis.call('SET', 'filler' .. i, '', 'EX', 600) end", "0"});
  Server().Run({"PEXPIRE", "Live:cam/1", "2000"});
  const TimePoint expiry = Now() + 2s;
  for (TimePoint asked = Now(); asked < expiry + 500ms; asked = Now()) {
    const std::string node = LiveNode(reader, "cam");
    ASSERT_TRUE(node.empty() || asked < expiry + 100ms);
    std::this_thread::sleep_for(5ms);
  }
  EXPECT_EQ(LiveNode(reader, "cam"), "");
}

TEST_F(CacheTest, AFlushEmptiesIt) {
  LoadedModule& reader = StartReader(Redis().Yaml(kLongTimeout));
  Server().Run({"FLUSHALL"});
  EXPECT_EVENTUALLY(reader.GetAssociatedDarwin("cam").Ok() && LiveNode(reader, "cam").empty());
}

TEST_F(CacheTest, AnEvictionPolicyIsNamedAndEvictedDevicesReturnWithAHeartbeat) {
  LoadedModule& module = Start();
  const Words fleet = Serials(2000);
  RegisterAll(module, fleet);
  Server().Run({"CONFIG", "SET", "maxmemory-policy", "volatile-lru"});
  Server().Run(
      {"CONFIG", "SET", "maxmemory", std::to_string(std::stoll(Server().Info("used_memory")) - 300'000)});
  ASSERT_EVENTUALLY(Redis().Keys("Device:*").size() < fleet.size());
  Server().Run({"CONFIG", "SET", "maxmemory", "1gb"});
  EXPECT_EVENTUALLY(module.GetStatus().warning.find("volatile-lru") != std::string::npos);
  RegisterAll(module, fleet);
  EXPECT_THAT(Redis().Keys("Device:*"), SizeIs(fleet.size()));
  EXPECT_EVENTUALLY(ListSerials(module) == fleet);
  EXPECT_THAT(Complaints(module, "volatile-lru"), SizeIs(1));
}

}  // namespace
}  // namespace easy::test
