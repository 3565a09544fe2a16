#include "os/Text.h"
#include "tests/integration/RoleTest.h"

namespace easy::test {

INSTANTIATE_TEST_SUITE_P(Quick, RoleTest, testing::Values("single"), RoleTest::Name);
INSTANTIATE_TEST_SUITE_P(Slow, RoleTest, testing::Values("sentinel", "cluster"), RoleTest::Name);

namespace {

Device Nvr() {
  return {
      "nvr1", "s1", "EasyNVR", "ARM_Linux", "Gate", "east", {{1, "Yard", true}, {2, "", false}, {10, "门"}}};
}

TEST_P(RoleTest, StatusNamesTheTopologyAndCountsDevices) {
  LoadedModule& module = Start();
  RegisterAll(module, Serials(3));
  EXPECT_EVENTUALLY(module.GetStatus().tracking);
  const Health health = module.GetStatus();
  EXPECT_EQ(health.topology, GetParam());
  EXPECT_EQ(health.masters, std::ssize(Redis().Masters()));
  EXPECT_EQ(health.devices, 3);
  EXPECT_EQ(health.reason + health.warning, "");
  EXPECT_THAT(Complaints(module), IsEmpty());
}

TEST_P(RoleTest, ADeviceComesBackAsSetThroughAnyNode) {
  LoadedModule& owner = Start("", {.ip = "192.0.2.10", .port = 10001});
  LoadedModule& other = Start();
  Device nvr = Nvr();
  ASSERT_OK(owner.SetDevice(nvr));
  nvr.node = owner.GetStatus().node;
  for (LoadedModule* module : {&owner, &other}) {
    EXPECT_EQ(module->GetDevice("nvr1").value, nvr);
    EXPECT_THAT(module->ListDevices()->devices, ElementsAre(nvr));
    EXPECT_THAT(module->GetAssociatedCMS("nvr1").value, testing::FieldsAre(nvr.node, "192.0.2.10", 10001));
    EXPECT_EQ(module->GetDevice("nvr2"), QTSS_ValueNotFound);
    EXPECT_EQ(module->GetAssociatedCMS("nvr2"), QTSS_ValueNotFound);
  }
}

TEST_P(RoleTest, AChangedHeartbeatIsVisibleWhenItCompletes) {
  LoadedModule& owner = Start();
  LoadedModule& other = Start();
  Device nvr = Nvr();
  ASSERT_OK(owner.SetDevice(nvr));
  nvr.channels = {{2, "", true}};
  nvr.tag = "";
  nvr.node = owner.GetStatus().node;
  ASSERT_OK(owner.SetDevice(nvr));
  EXPECT_EQ(other.GetDevice("nvr1").value, nvr);
}

TEST_P(RoleTest, AGoodbyeRemovesTheDeviceOnceAndEndsItsSession) {
  LoadedModule& module = Start();
  LoadedModule& other = Start();
  ASSERT_OK(module.SetDevice(Nvr()));
  EXPECT_TRUE(module.DelDevice("nvr1", "s1").value);
  const Answer<bool> again = module.DelDevice("nvr1", "s1");
  EXPECT_OK(again);
  EXPECT_FALSE(again.value);
  EXPECT_EQ(module.SetDevice(Nvr()), Easy_Superseded);
  EXPECT_EQ(other.SetDevice(Nvr()), Easy_Superseded);
  EXPECT_FALSE(Exists("Device:nvr1"));
  EXPECT_THAT(ListSerials(other), IsEmpty());
  EXPECT_OK(module.SetDevice({"nvr1", "s2"}));
}

TEST_P(RoleTest, ALateGoodbyeDoesNotUndoAReconnect) {
  LoadedModule& first = Start();
  LoadedModule& second = Start();
  for (LoadedModule* next : {&first, &second}) {
    const std::string serial = next->GetStatus().node;
    ASSERT_OK(first.SetDevice({serial, "old"}));
    ASSERT_OK(next->SetDevice({serial, "new"}));
    EXPECT_FALSE(first.DelDevice(serial, "old").value);
    EXPECT_EQ(first.GetDevice(serial)->session, "new");
    EXPECT_OK(next->SetDevice({serial, "new"}));
  }
}

TEST_P(RoleTest, ASupersededSessionIsRefusedAndItsHostTold) {
  LoadedModule& first = Start();
  LoadedModule& second = Start();
  ASSERT_OK(first.SetDevice({"cam", "s1"}));
  ASSERT_OK(first.SetDevice({"cam", "s2"}));
  ASSERT_OK(second.SetDevice({"cam", "s3"}));
  EXPECT_EVENTUALLY(first.Superseded().size() == 2);
  EXPECT_EQ(first.SetDevice({"cam", "s1"}), Easy_Superseded);
  EXPECT_EQ(first.SetDevice({"cam", "s2"}), Easy_Superseded);
  EXPECT_THAT(first.Superseded(), ElementsAre("cam s1", "cam s2"));
  EXPECT_THAT(second.Superseded(), IsEmpty());
  EXPECT_EQ(first.GetDevice("cam")->session, "s3");
  EXPECT_EQ(first.GetStatus().devices, 0);
  EXPECT_THAT(ListSerials(first), ElementsAre("cam"));
}

TEST_P(RoleTest, ASessionIsTheOwnerThroughAnyNode) {
  LoadedModule& first = Start();
  LoadedModule& second = Start();
  ASSERT_OK(first.SetDevice(Nvr()));
  ASSERT_OK(second.SetDevice(Nvr()));
  EXPECT_EQ(Field("Device:nvr1", "EasyCMS"), second.GetStatus().node);
  EXPECT_EVENTUALLY(first.SetDevice(Nvr()).Ok() && Field("Device:nvr1", "EasyCMS") == first.GetStatus().node);
  EXPECT_TRUE(second.DelDevice("nvr1", "s1").value);
  EXPECT_EVENTUALLY(first.SetDevice(Nvr()) == Easy_Superseded);
  EXPECT_EQ(first.GetDevice("nvr1"), QTSS_ValueNotFound);
}

TEST_P(RoleTest, WithNoSessionANodeRemovesOnlyItsOwnRecord) {
  LoadedModule& first = Start();
  LoadedModule& second = Start();
  ASSERT_OK(first.SetDevice({"cam"}));
  ASSERT_OK(second.SetDevice({"cam"}));
  EXPECT_FALSE(first.DelDevice("cam").value);
  EXPECT_EQ(first.GetDevice("cam")->node, second.GetStatus().node);
  EXPECT_TRUE(second.DelDevice("cam").value);
  EXPECT_OK(second.SetDevice({"cam"}));
  EXPECT_OK(first.GetDevice("cam"));
}

TEST_P(RoleTest, CallsAboutOneDeviceTakeEffectInOrder) {
  LoadedModule& module = Start();
  Ledger ledger;
  Words seen;
  const Words sessions = Serials(100, "s");
  for (const std::string& session : sessions) {
    module.SetDevice({"cam", session}, ledger.Next());
    module.GetDevice("cam", ledger.Next([&seen](const void* device) {
      seen.emplace_back(View(static_cast<const Easy_Device*>(device)->session));
    }));
    module.DelDevice("cam", session, ledger.Next());
  }
  EXPECT_THAT(ledger.Failures(), IsEmpty());
  EXPECT_EQ(seen, sessions);
  EXPECT_FALSE(Exists("Device:cam"));
}

TEST_P(RoleTest, PagesListEveryDeviceOfEveryNodeOnceInOrder) {
  const Words serials = Serials(1200);
  Words shares[2];
  for (size_t i = 0; i < serials.size(); ++i) shares[i % 3 % 2].push_back(serials[i]);
  RegisterAll(Start(), shares[0]);
  LoadedModule& module = Start();
  RegisterAll(module, shares[1]);
  for (const int pageSize : {0, 7, 600, 1000}) EXPECT_EQ(ListSerials(module, pageSize), serials) << pageSize;
  EXPECT_THAT(module.ListDevices("", 7)->devices, SizeIs(7));
}

TEST_P(RoleTest, OddSerialsAreOrdinary) {
  LoadedModule& module = Start();
  Words serials = {"a b c",    " ",          "%s%n%s", "a:b",      "*",
                   "[a]?",     "{",          "}{",     "{}",       "{tag}x",
                   "a{b}c{d}", "幼儿园一号", "🎥",      "\"'\\",    "007",
                   "-",        "+",          "(a",     "Device:x", std::string(128, 'x')};
  std::ranges::sort(serials);
  ASSERT_OK(module.SetMediaNode({"node {1} *"}));
  for (const std::string& serial : serials) {
    SCOPED_TRACE(serial);
    ASSERT_OK(module.SetDevice({serial, serial, "", "", serial, serial}));
    EXPECT_TRUE(Exists("Device:" + serial));
    EXPECT_EQ(module.GetAssociatedDarwin(serial)->node, "node {1} *");
    EXPECT_OK(module.UpdateStreamInfo({serial, 1, "node {1} *", true, serial}));
  }
  LoadedModule& other = Start();
  EXPECT_EQ(ListSerials(other, 1), serials);
  for (const std::string& serial : serials) {
    EXPECT_EQ(other.GetDevice(serial)->name, serial);
    EXPECT_EQ(LiveNode(other, serial), "node {1} *") << serial;
    EXPECT_TRUE(other.DelDevice(serial, serial).value) << serial;
  }
}

TEST_P(RoleTest, AnNvrMayHaveThousandsOfChannels) {
  LoadedModule& module = Start();
  Device nvr = Nvr();
  nvr.channels.clear();
  for (int i = 0; i < 16384; ++i) nvr.channels.push_back({i, "教室 " + std::to_string(i), i % 2 == 0});
  ASSERT_OK(module.SetDevice(nvr));
  Device tooMany = nvr;
  tooMany.channels.push_back({20000});
  EXPECT_EQ(module.SetDevice(tooMany), QTSS_NotEnoughSpace);
  EXPECT_TRUE(Start().GetDevice("nvr1")->channels == nvr.channels);
}

TEST_P(RoleTest, ASilentDeviceGoesWithItsChannels) {
  LoadedModule& module = Start("device_ttl: 2s");
  LoadedModule& other = Start();
  const TimePoint start = Now();
  ASSERT_OK(module.SetDevice(Nvr()));
  EXPECT_LE(TtlOf("Device:nvr1"), 2s);
  ASSERT_EVENTUALLY(!Exists("Device:nvr1"));
  EXPECT_GE(Now() - start, 1950ms);
  for (LoadedModule* asked : {&module, &other}) {
    EXPECT_EQ(asked->GetDevice("nvr1"), QTSS_ValueNotFound);
    EXPECT_EQ(asked->GetAssociatedCMS("nvr1"), QTSS_ValueNotFound);
    EXPECT_THAT(ListSerials(*asked), IsEmpty());
  }
  EXPECT_EVENTUALLY(module.GetStatus().devices == 0);
  EXPECT_EVENTUALLY(module.SetDevice(Nvr()).Ok() && other.GetDevice("nvr1").Ok());
}

// A stall of this machine can make the renewal late, and then the device is heard anew. A mistake would show
// each time.
TEST_P(RoleTest, ADeviceLastsExactlyOneTtlAfterItsLastHeartbeat) {
  LoadedModule& module = Start("device_ttl: 5s");
  EXPECT_TRUE(Eventually([&] {
    const Device device{RandomHex(4), "s"};
    EXPECT_OK(module.SetDevice(device));
    std::this_thread::sleep_for(1500ms);
    const TimePoint before = Now();
    EXPECT_OK(module.SetDevice(device));
    const TimePoint after = Now();
    Await("its end", [&] { return !Exists("Device:" + device.serial); });
    return Now() - before >= 4950ms && Now() - after <= 6s;
  }));
}

TEST_P(RoleTest, TheDevicesOfADeadNodeReadAsOffline) {
  LoadedModule& other = Start("node_ttl: 5m");
  LoadedModule& owner = Start("node_ttl: 2s");
  ASSERT_OK(owner.SetDevice(Nvr()));
  EXPECT_EVENTUALLY(other.GetDevice("nvr1").Ok());
  owner.StopTimer();
  EXPECT_EVENTUALLY(other.GetDevice("nvr1") == QTSS_ValueNotFound);
  EXPECT_EQ(other.GetAssociatedCMS("nvr1"), QTSS_ValueNotFound);
  EXPECT_THAT(ListSerials(other), IsEmpty());
  EXPECT_EVENTUALLY(owner.TTL().Ok() && ListSerials(other) == Words{"nvr1"});
}

TEST_P(RoleTest, ACleanStopTakesItsDevicesAndLeavesTheRest) {
  LoadedModule& leaving = Start();
  LoadedModule& staying = Start();
  const std::string node = leaving.GetStatus().node;
  RegisterAll(leaving, {"gone", "moved"});
  ASSERT_OK(staying.SetDevice({"moved", "later"}));
  Report(leaving, {{"a", 1}});
  ASSERT_OK(leaving.UpdateStreamInfo({"gone", 1, "a"}));
  ASSERT_OK(leaving.Shutdown());
  EXPECT_FALSE(Exists("EasyCMS:" + node));
  EXPECT_FALSE(Exists("Device:gone"));
  EXPECT_THAT(ListSerials(staying), ElementsAre("moved"));
  EXPECT_EVENTUALLY(LiveNode(staying, "gone") == "a");
}

TEST_P(RoleTest, EverythingIsAnnouncedAgainAfterAFlush) {
  LoadedModule& module = Start("node_ttl: 2m");
  RegisterAll(module, Serials(300));
  ASSERT_OK(module.SetDevice({"left", "s"}));
  ASSERT_OK(module.DelDevice("left", "s"));
  Report(module, {{"a", 0}, {"b", 5}});
  ASSERT_OK(module.DrainMediaNode("a", true));
  ASSERT_OK(module.UpdateStreamInfo({"live", 1, "a"}));
  Redis().RunOnMasters({"FLUSHALL"});
  LoadedModule& other = Start();
  EXPECT_EVENTUALLY(ListSerials(other) == Serials(300));
  EXPECT_EVENTUALLY(other.ListMediaNodes()->size() == 2 && other.ListMediaNodes()->front().draining);
  EXPECT_EVENTUALLY(LiveNode(other, "live") == "a");
  EXPECT_EQ(other.GetAssociatedDarwin("new")->node, "b");
}

// The key of the index that goes with a record's Owner field, which ends with the run that wrote it.
std::string IndexOf(const std::string& owner) { return "Devices:" + owner.substr(48); }

TEST_P(RoleTest, ALostIndexIsMadeAgainByTheNextRegistration) {
  LoadedModule& module = Start();
  RegisterAll(module, {"a"});
  RegisterAll(module, {"b"});
  ASSERT_EQ(Redis().Run({"DEL", IndexOf(Field("Device:a", "Owner"))}).integer, 1);
  ASSERT_OK(module.SetDevice({"c", "s"}));
  EXPECT_THAT(ListSerials(module), testing::Contains("c"));
  EXPECT_EVENTUALLY(ListSerials(module) == (Words{"a", "b", "c"}));
}

TEST_P(RoleTest, TheIndexOutlivesItsDevicesAfterTheTtlIsRaised) {
  LoadedModule& module = Start();
  RegisterAll(module, {"a"});
  ASSERT_OK(module.RereadPrefs(Redis().Yaml(kLongTimeout) + "device_ttl: 1h"));
  EXPECT_EVENTUALLY(TtlOf(IndexOf(Field("Device:a", "Owner"))) > 30min);
}

TEST_P(RoleTest, ACrowdOfBlockingCallersIsListedOnceEachHasReturned) {
  LoadedModule& module = Start();
  LoadedModule& other = Start();
  const Words serials = Serials(800);
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> callers(16);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      for (size_t own = next++; own < serials.size(); own = next++)
        EXPECT_OK(module.SetDevice({serials[own], "s"}));
    });
  }
  callers.clear();
  EXPECT_EQ(ListSerials(other), serials);
}

TEST_P(RoleTest, AKeyPrefixKeepsFleetsApart) {
  LoadedModule& north = StartWith(Redis().Yaml(kLongTimeout + ", key_prefix: 'n[o]r*th:'"));
  LoadedModule& plain = Start();
  ASSERT_OK(north.SetDevice(Nvr()));
  Report(north, {{"a", 0}});
  ASSERT_OK(north.UpdateStreamInfo({"nvr1", 1, "a"}));
  EXPECT_TRUE(Exists("n[o]r*th:Device:nvr1"));
  EXPECT_EQ(plain.GetDevice("nvr1"), QTSS_ValueNotFound);
  EXPECT_THAT(ListSerials(plain), IsEmpty());
  EXPECT_EQ(plain.GetAssociatedDarwin("nvr1"), Easy_NoMediaNode);
  LoadedModule& later = StartWith(Redis().Yaml(kLongTimeout + ", key_prefix: 'n[o]r*th:'"));
  EXPECT_EQ(LiveNode(later, "nvr1"), "a");
  EXPECT_THAT(ListSerials(later), ElementsAre("nvr1"));
}

TEST_P(RoleTest, ASessionThatEndedBesideALiveOneCannotTakeOverLater) {
  LoadedModule& module = Start();
  ASSERT_OK(module.SetDevice({"cam", "live"}));
  EXPECT_FALSE(module.DelDevice("cam", "ended").value);
  EXPECT_EQ(Start().SetDevice({"cam", "ended"}), Easy_Superseded);
  EXPECT_EQ(module.GetDevice("cam")->session, "live");
}

TEST_P(RoleTest, AShorterTtlHoldsFromTheNextHeartbeat) {
  LoadedModule& module = Start();
  ASSERT_OK(module.SetDevice(Nvr()));
  ASSERT_OK(module.RereadPrefs(Redis().Yaml(kLongTimeout) + "device_ttl: 30s"));
  ASSERT_OK(module.SetDevice(Nvr()));
  EXPECT_LE(TtlOf("Device:nvr1"), 30s);
}

TEST_P(RoleTest, APageOfLargeNvrsEndsEarlyAndMissesNone) {
  LoadedModule& module = Start();
  Device nvr;
  for (int i = 0; i < 2000; ++i) nvr.channels.push_back({i, std::string(100, 'n')});
  for (const std::string& serial : Serials(12)) {
    nvr.serial = serial;
    ASSERT_OK(module.SetDevice(nvr));
  }
  EXPECT_EQ(module.ListDevices()->devices.size(), 3u);
  EXPECT_EQ(ListSerials(module), Serials(12));
}

}  // namespace
}  // namespace easy::test
