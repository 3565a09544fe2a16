// Beside unmodified EasyCMS and EasyDarwin servers, which share the keys.
#include "tests/integration/RoleTest.h"

namespace easy::test {
namespace {

using testing::IsSupersetOf;
using testing::Pair;

const std::string kOldCms = "0123456789abcdef0123456789abcdef";

// As old servers write: one command, and then the TTL.
void Write(Deployment& redis, const Words& command) {
  redis.Run(command);
  redis.Run({"EXPIRE", command.at(1), "150"});
}

void WriteMediaServer(Deployment& redis, const std::string& id, const std::string& load) {
  Write(redis,
        {"HMSET", "EasyDarwin:" + id, "IP", "192.0.2.5", "HTTP", "10008", "RTSP", "554", "Load", load});
}

void WriteCms(Deployment& redis) {
  Write(redis, {"HMSET", "EasyCMS:" + kOldCms, "IP", "192.0.2.9", "Port", "10000", "Load", "[ERRFMT]"});
}

void WriteDevice(Deployment& redis, const std::string& serial, const std::string& type,
                 const std::string& channels) {
  Write(redis, {"HMSET", "Device:" + serial, "DeviceType", "ARM_Linux", "Type", type, "Channel", channels,
                "EasyCMS", kOldCms});
}

std::set<int64_t> ChannelsOf(LoadedModule& module, const std::string& serial) {
  const Answer<Device> device = module.GetDevice(serial);
  EXPECT_OK(device);
  std::set<int64_t> numbers;
  for (const Channel& channel : device->channels) numbers.insert(channel.channel);
  return numbers;
}

TEST_P(RoleTest, OldServersCanReadWhatWeWrite) {
  LoadedModule& module = Start("", {.ip = "192.0.2.10", .port = 10001, .timer = false});
  const std::string node = module.GetStatus().node;
  const auto fields = [this](const std::string& key) { return Redis().Run({"HGETALL", key}).Fields(); };
  ASSERT_OK(module.TTL(42));
  ASSERT_OK(module.SetDevice({"nvr", "", "EasyNVR", "Linux", "", "", {{1}, {2, "", false}, {10}}}));
  ASSERT_OK(module.SetDevice({"bare", "", "EasyNVR"}));
  ASSERT_OK(module.SetDevice({"cam", "", "EasyCamera"}));
  ASSERT_OK(module.SetMediaNode({"a", "192.0.2.5", 80, 554, 7}));
  ASSERT_OK(module.UpdateStreamInfo({"nvr", 2, "a", true, "", 2048, 3}));
  EXPECT_THAT(node, testing::MatchesRegex("[0-9a-f]{32}"));
  EXPECT_THAT(fields("EasyCMS:" + node),
              IsSupersetOf({Pair("IP", "192.0.2.10"), Pair("Port", "10001"), Pair("Load", "42")}));
  EXPECT_THAT(fields("Device:nvr"),
              IsSupersetOf({Pair("Type", "EasyNVR"), Pair("DeviceType", "Linux"), Pair("Channel", "/1/10/2"),
                            Pair("EasyCMS", node.c_str())}));
  EXPECT_EQ(Field("Device:bare", "Channel"), "0");
  EXPECT_EQ(Field("Device:cam", "Channel"), "1");
  EXPECT_THAT(fields("EasyDarwin:a"), IsSupersetOf({Pair("IP", "192.0.2.5"), Pair("HTTP", "80"),
                                                    Pair("RTSP", "554"), Pair("Load", "7")}));
  EXPECT_THAT(fields("Live:nvr/2"),
              IsSupersetOf({Pair("Bitrate", "2048"), Pair("Output", "3"), Pair("EasyDarwin", "a")}));
}

TEST_P(RoleTest, NothingThatWouldMisleadAnOldCmsGoesUnderItsPrefix) {
  LoadedModule& module = Start("node_ttl: 5m");
  EXPECT_EQ(module.SetMediaNode({"long", std::string(20, 'h')}), QTSS_BadArgument);
  EXPECT_FALSE(Exists("EasyDarwin:long"));
  ASSERT_OK(module.SetMediaNode({"a"}));
  ASSERT_OK(module.SetMediaNode({.node = "a", .kind = "mediamtx"}));
  EXPECT_EVENTUALLY(!Exists("EasyDarwin:a"));  // sooner than it would expire
  EXPECT_THAT(module.ListMediaNodes().value, ElementsAre(testing::Field(&MediaNode::kind, "mediamtx")));
}

TEST_P(RoleTest, OldMediaServersAreFoundAndFollowed) {
  WriteMediaServer(Redis(), "before", "5");
  Write(Redis(),
        {"HMSET", "Live:cam/1", "Bitrate", "[ERRFMT]", "Output", "[ERRFMT]", "EasyDarwin", "before"});
  Write(Redis(), {"HMSET", "Live:cam/[ERRFMT]", "EasyDarwin", "before"});
  LoadedModule& module = Start();
  EXPECT_THAT(module.GetAssociatedDarwin("cam").value,
              testing::FieldsAre("before", "192.0.2.5", 10008, 554, true));
  WriteMediaServer(Redis(), "later", "[ERRFMT]");
  ASSERT_EVENTUALLY(module.ListMediaNodes()->size() == 2);
  EXPECT_EQ(module.GetAssociatedDarwin("second")->node, "later");
  EXPECT_EQ(module.GetAssociatedDarwin("cam", 2)->node, "before") << "its channels share one key there";
  Redis().Run({"HSET", "EasyDarwin:later", "Load", "50"});
  ASSERT_EVENTUALLY(module.ListMediaNodes()->at(1).load == 50);
  EXPECT_EQ(module.GetAssociatedDarwin("third")->node, "before");
}

TEST_P(RoleTest, DamagedMediaKeysArePassedOver) {
  WriteMediaServer(Redis(), "sound", "99");
  Write(Redis(), {"HMSET", "EasyDarwin:no-ip", "HTTP", "80", "RTSP", "554", "Load", "0"});
  Write(Redis(), {"HMSET", "EasyDarwin:only-load", "Load", "0"});
  Write(Redis(), {"SET", "EasyDarwin:string", "x"});
  Write(Redis(), {"SET", "Live:string/1", "x"});
  Write(Redis(), {"HMSET", "Live:no-owner/1", "Bitrate", "1"});
  Write(Redis(), {"HMSET", "Live:dead/1", "EasyDarwin", "gone"});
  Write(Redis(), {"HMSET", "Live:damaged/1", "EasyDarwin", "no-ip"});
  LoadedModule& module = Start();
  ASSERT_EVENTUALLY(!module.ListMediaNodes()->empty());  // a call waits only so long for the scan
  EXPECT_THAT(module.ListMediaNodes().value, SizeIs(1));
  for (const char* serial : {"string", "no-owner", "dead", "damaged"}) {
    const Answer<Route> route = module.GetAssociatedDarwin(serial);
    EXPECT_EQ(route->node, "sound") << serial << ": " << route;
    EXPECT_FALSE(route->isOn) << serial;
  }
}

TEST_P(RoleTest, TheDevicesOfAnOldCmsAreFoundButNotListed) {
  LoadedModule& module = Start();
  WriteCms(Redis());
  WriteDevice(Redis(), "late", "EasyNVR", "/1/10/2");
  WriteDevice(Redis(), "early", "EasyNVR", "1/10/2");
  WriteDevice(Redis(), "bare", "EasyNVR", "0");
  WriteDevice(Redis(), "damaged", "EasyNVR", "/1//[ERRFMT]/3");
  ASSERT_EVENTUALLY(module.GetDevice("late").Ok());
  EXPECT_THAT(ChannelsOf(module, "late"), ElementsAre(1, 2, 10));
  EXPECT_THAT(ChannelsOf(module, "early"), ElementsAre(1, 2, 10));
  EXPECT_THAT(ChannelsOf(module, "bare"), IsEmpty());
  EXPECT_THAT(ChannelsOf(module, "damaged"), ElementsAre(1, 3));
  EXPECT_EQ(module.GetDevice("late")->deviceType, "ARM_Linux");
  EXPECT_THAT(module.GetAssociatedCMS("late").value, testing::FieldsAre(kOldCms, "192.0.2.9", 10000));
  EXPECT_THAT(ListSerials(module), IsEmpty());
  EXPECT_FALSE(module.DelDevice("late").value);
}

TEST_P(RoleTest, ADamagedDeviceKeyReadsAsOfflineAndHarmsNoOther) {
  Write(Redis(), {"LPUSH", "Device:list", "x"});
  Write(Redis(), {"HMSET", "Device:no-owner", "Type", "EasyCamera"});
  Write(Redis(),
        {"HMSET", "Device:garbled", "EasyCMS", "x", "Owner", "[ERRFMT]", "Info", "\xff", "Past", "?"});
  LoadedModule& module = Start();
  Ledger sound;
  for (const char* serial : {"list", "no-owner", "garbled"}) {
    EXPECT_EQ(module.GetDevice(serial), QTSS_ValueNotFound) << serial;
    module.SetDevice({serial, "s"}, [](const Easy_Outcome&) {});
    module.SetDevice({std::string("{Device:") + serial + "}", "s"}, sound.Next());
  }
  EXPECT_THAT(sound.Failures(), IsEmpty());
  EXPECT_THAT(module.SetDevice({"list"}).message, HasSubstr("Device:list"));
  EXPECT_OK(module.GetDevice("no-owner"));
  EXPECT_OK(module.GetDevice("garbled"));
}

TEST_P(RoleTest, OurFieldsStopCountingWhenAnOldCmsTakesTheDevice) {
  WriteCms(Redis());
  LoadedModule& module = Start();
  ASSERT_OK(module.SetDevice({"cam", "s1", "EasyCamera", "", "our name"}));
  WriteDevice(Redis(), "cam", "EasyCamera", "1");
  const Device seen = Start().GetDevice("cam").value;
  EXPECT_EQ(seen.node, kOldCms);
  EXPECT_EQ(seen.name + seen.session, "");
  EXPECT_FALSE(module.DelDevice("cam", "s1").value);
  EXPECT_EQ(Field("Device:cam", "EasyCMS"), kOldCms);
}

TEST_P(RoleTest, AHeartbeatMendsWhatAnOldCmsDeleted) {
  WriteCms(Redis());
  LoadedModule& module = Start();
  ASSERT_OK(module.SetDevice({"cam", "s1"}));
  Redis().Run({"DEL", "Device:cam"});
  EXPECT_EVENTUALLY(module.SetDevice({"cam", "s1"}).Ok() && Exists("Device:cam"));
}

}  // namespace
}  // namespace easy::test
