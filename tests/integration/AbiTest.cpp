#include <dlfcn.h>

#include <cstring>
#include <span>

#include "tests/support/ModuleTest.h"
#include "tests/support/Paths.h"

namespace easy::test {
namespace {

using AbiTest = ModuleTest;

std::vector<const Easy_RoleInfo*> Roles(LoadedModule& module) {
  std::vector<const Easy_RoleInfo*> roles;
  module.Dispatch(QTSS_Register_Role, nullptr, [&roles](const Easy_Outcome& outcome) {
    const auto& result = *static_cast<const QTSS_Register_Result*>(outcome.result);
    EXPECT_STREQ(result.name, "EasyRedisModule");
    roles.assign(result.roles, result.roles + result.role_count);
  });
  return roles;
}

std::span<const Easy_Field> FieldsOf(const Easy_Shape& shape) { return {shape.fields, shape.field_count}; }

// Parameters made from nothing but a role's description, valid until one is Set() otherwise.
class Described {
 public:
  explicit Described(const Easy_Shape& shape) : fBytes(std::max(shape.struct_size, sizeof(uint32_t))) {
    Set(0, static_cast<uint32_t>(shape.struct_size));
    for (const Easy_Field& field : FieldsOf(shape)) {
      if ((field.flags & Easy_Required) == 0) continue;
      if (field.type == Easy_TextField) Set(field.offset, Text("192.0.2.1"));
      if (field.type == Easy_IntegerField) Set(field.offset, field.min);
    }
  }

  template <typename Value>
  const void* Set(size_t offset, Value value) {
    std::memcpy(&fBytes.at(offset), &value, sizeof value);
    return Params();
  }
  const void* Params() const { return fBytes.data(); }

 private:
  std::vector<char> fBytes;
};

void ExpectLimitsHold(LoadedModule& module, const Easy_RoleInfo& role, const Easy_Field& field) {
  const auto expectRefusal = [&](auto value, const char* what) {
    const Outcome outcome = module.Call(role.code, Described(role.params).Set(field.offset, value));
    EXPECT_EQ(outcome, QTSS_BadArgument) << role.name << " " << field.name << ": " << what;
    EXPECT_THAT(outcome.message, HasSubstr(field.name));
  };
  if (field.type == Easy_IntegerField) {
    expectRefusal(int64_t{-1}, "negative");
    if (field.max < INT64_MAX) expectRefusal(field.max + 1, "too large");
  } else if (field.type == Easy_ListField) {
    expectRefusal(Easy_List{nullptr, 1, field.item->struct_size}, "null items");
  } else if (field.type == Easy_TextField) {
    expectRefusal(Text(std::string(field.max + 1, 'x')), "too long");
    expectRefusal(Text("\xE5\xB9"), "not UTF-8");
    expectRefusal(Easy_Text{nullptr, 1}, "null");
    if ((field.flags & Easy_Required) != 0) expectRefusal(Text(""), "empty");
    if ((field.flags & Easy_NoSlash) != 0) expectRefusal(Text("a/b"), "slash");
    if ((field.flags & Easy_Printable) == 0) return;
    for (const char control : {'\0', '\n', '\x7f'}) expectRefusal(Text(std::string{'a', control}), "control");
  }
}

TEST_F(AbiTest, EveryDescribedLimitIsEnforcedAndChangesNothing) {
  LoadedModule& module = Start("statistics: {enabled: false}");
  ASSERT_EVENTUALLY(Exists("{Events}:Roll"));
  const Words keys = Redis().Keys();
  const std::vector<const Easy_RoleInfo*> roles = Roles(module);
  ASSERT_GE(roles.size(), 12u);
  for (const Easy_RoleInfo* role : roles) {
    for (const Easy_Field& field : FieldsOf(role->params)) ExpectLimitsHold(module, *role, field);
  }
  EXPECT_EQ(Redis().Keys(), keys);
  for (const Easy_RoleInfo* role : roles) {
    const Outcome outcome = module.Call(role->code, Described(role->params).Params());
    if (outcome.message.starts_with("command must be one of")) continue;  // a description lists no keywords
    if (outcome.message.starts_with("closes_at must be an RFC 3339")) continue;  // and no formats
    EXPECT_NE(outcome.error, QTSS_BadArgument) << role->name;
  }
}

TEST_F(AbiTest, BadDevicesAreRefusedAndTheRecordStays) {
  LoadedModule& module = Start();
  ASSERT_OK(module.SetDevice({"nvr", "s1"}));
  for (const std::string& serial : Words{"", "a/b", "a\r\nb", std::string(129, 'x')}) {
    EXPECT_EQ(module.SetDevice({serial}), QTSS_BadArgument);
  }
  for (const int64_t second : {int64_t{1}, int64_t{-1}, int64_t{1} << 31}) {
    EXPECT_EQ(module.SetDevice({.serial = "nvr", .session = "s2", .channels = {{1}, {second}}}),
              QTSS_BadArgument);
  }
  EXPECT_EQ(module.Call(Easy_RedisSetDevice_Role, nullptr), QTSS_BadArgument);
  EXPECT_EQ(module.ListDevices("", 1001), QTSS_BadArgument);
  EXPECT_EQ(module.GetDevice("nvr")->session, "s1");
}

TEST_F(AbiTest, StructsOfOlderAndNewerHostsWork) {
  LoadedModule& module = Start();
  struct NewerChannel {
    Easy_Channel known;
    int64_t added;
  };
  const NewerChannel channels[] = {{{1, Text("one"), true}, -1}, {{2, Text("two"), false}, -1}};
  struct {
    Easy_DeviceInfo_Params known;
    int64_t added;
  } params{{.size = sizeof params, .serial = Text("newer"), .name = Text("name"), .channels = List(channels)},
           -1};
  ASSERT_OK(module.Call(Easy_RedisSetDevice_Role, &params));
  EXPECT_THAT(module.GetDevice("newer")->channels,
              ElementsAre(Channel{1, "one", true}, Channel{2, "two", false}));

  params.known.size = offsetof(Easy_DeviceInfo_Params, name);
  params.known.serial = Text("older");
  ASSERT_OK(module.Call(Easy_RedisSetDevice_Role, &params));
  EXPECT_EQ(module.GetDevice("older").value, (Device{.serial = "older", .node = module.GetStatus().node}));

  params.known.size = 0;
  EXPECT_EQ(module.Call(Easy_RedisSetDevice_Role, &params), QTSS_BadArgument);
}

TEST_F(AbiTest, ExportsOneSymbolAndRefusesAnotherMajorVersion) {
  ChildProcess symbols({"nm", "--dynamic", "--defined-only", "--just-symbols", ModulePath()});
  ASSERT_EQ(symbols.Wait(), 0);
  EXPECT_EQ(symbols.Output(), "EasyRedisModule_Main\n");

  const auto entry = reinterpret_cast<Easy_ModuleMain>(
      dlsym(dlopen(ModulePath().c_str(), RTLD_NOW), "EasyRedisModule_Main"));
  Easy_Module module{sizeof module};
  Easy_Host host{sizeof host, EASY_ABI_VERSION + 0x10000};
  EXPECT_EQ(entry(&host, &module), QTSS_WrongVersion);
  host.version = EASY_ABI_VERSION + 1;
  ASSERT_OK(entry(&host, &module));
  module.release(module.instance);
}

TEST_F(AbiTest, RolesWorkOnlyBetweenInitializeAndShutdown) {
  LoadedModule module;
  EXPECT_THAT(Roles(module), Not(IsEmpty()));
  EXPECT_EQ(module.SetDevice({"cam"}), QTSS_OutOfState);
  EXPECT_EQ(module.RereadPrefs(Redis().Yaml()), QTSS_OutOfState);
  EXPECT_EQ(module.Initialize("pool: {warm: many}"), QTSS_BadArgument);
  ASSERT_OK(module.Initialize(Redis().Yaml(kLongTimeout)));
  EXPECT_OK(module.SetDevice({"cam"}));
  EXPECT_EQ(module.Initialize(Redis().Yaml()), QTSS_OutOfState);
  EXPECT_EQ(module.Call(EASY_FOURCC('n', 'o', 'n', 'e'), nullptr), QTSS_Unimplemented);
  EXPECT_OK(module.Shutdown());
  EXPECT_EQ(module.GetDevice("cam"), QTSS_OutOfState);
  EXPECT_OK(module.CheckPrefs(""));
}

TEST_F(AbiTest, DispatchCopiesItsArgumentsAndDoesNotWaitForRedis) {
  LoadedModule& module = Start();
  Server().Freeze();
  Ledger ledger;
  Device device{.serial = "cam", .name = "as given", .channels = {{1, "as given"}}};
  module.SetDevice(device, ledger.Next());
  for (std::string* text : {&device.serial, &device.name, &device.channels[0].name}) text->front() = '!';
  EXPECT_EQ(ledger.Pending(), 1u);
  Server().Thaw();
  EXPECT_THAT(ledger.Failures(), IsEmpty());
  const Device stored = Start().GetDevice("cam").value;
  EXPECT_EQ(stored.name, "as given");
  EXPECT_THAT(stored.channels, ElementsAre(Channel{1, "as given"}));
}

TEST_F(AbiTest, ACallbackMayDispatchButNotBlock) {
  LoadedModule& module = Start();
  Ledger ledger;
  Server().Freeze();
  module.SetDevice({"cam"}, ledger.Next([&](const void*) {
    EXPECT_EQ(module.GetDevice("other"), QTSS_WouldBlock);
    EXPECT_EQ(module.Call(QTSS_Shutdown_Role, nullptr), QTSS_WouldBlock);
    module.DelDevice("cam", "", ledger.Next());
  }));
  Server().Thaw();
  EXPECT_THAT(ledger.Await(), AllOf(SizeIs(2), Each(QTSS_NoErr)));
  EXPECT_FALSE(Exists("Device:cam"));
}

TEST_F(AbiTest, MemoryAnswersHeartbeatsAndHotLookupsOnTheCallersThread) {
  LoadedModule& module = Start();
  Report(module, {{"a", 0}});
  ASSERT_OK(module.UpdateStreamInfo({"cam", 1, "a"}));
  EXPECT_TRUE(Eventually([&] {
    EXPECT_OK(module.SetDevice({"cam", "s"}));
    EXPECT_EQ(LiveNode(module, "cam"), "a");
    Server().Freeze();
    Ledger ledger;
    module.SetDevice({"cam", "s"}, ledger.Next());
    module.GetAssociatedDarwin("cam", 1, ledger.Next());
    const size_t answered = ledger.Count(QTSS_NoErr);
    Server().Thaw();
    return answered == 2;
  }));
}

TEST_F(AbiTest, AChainOfCallbacksThatMemoryAnswersDoesNotGrowTheStack) {
  LoadedModule& module = Start();
  std::atomic<int> left = 1000;
  std::atomic<int> depth = 0;
  const LoadedModule::Done next = [&](const Easy_Outcome& outcome) {
    if (outcome.error != QTSS_NoErr || --left == 0) return;
    ++depth;
    module.SetDevice({"cam", "s"}, next);
    EXPECT_LT(depth--, 100);
  };
  module.SetDevice({"cam", "s"}, next);
  EXPECT_EVENTUALLY(left == 0);
  EXPECT_OK(module.Shutdown());
}

TEST_F(AbiTest, MemoryNeverAnswersAheadOfAnEarlierWrite) {
  LoadedModule& module = Start("node_ttl: 5m");
  Report(module, {{"a", 0}, {"b", 0}});
  for (int i = 0; i < 200; ++i) {
    const std::string node = i % 2 == 0 ? "a" : "b";
    module.UpdateStreamInfo({"cam", 1, node, true, std::to_string(i)}, [](const Easy_Outcome&) {});
    ASSERT_EQ(LiveNode(module, "cam"), node);
    ASSERT_EQ(LiveNode(module, "cam"), node);
  }
}

TEST_F(AbiTest, ManyThreadsEachGetTheirOwnAnswers) {
  LoadedModule& module = Start("node_ttl: 5m");
  Report(module, {{"a", 0}});
  std::vector<std::jthread> callers;
  for (const std::string& serial : Serials(8)) {
    callers.emplace_back([&module, serial] {
      for (const std::string& session : Serials(50, serial)) {
        for (int beat = 0; beat < 2; ++beat) EXPECT_OK(module.SetDevice({serial, session}));
        EXPECT_EQ(module.GetDevice(serial)->session, session);
        EXPECT_OK(module.UpdateStreamInfo({serial, 1, "a", true, session}));
        EXPECT_EQ(LiveNode(module, serial), "a");
      }
    });
  }
}

TEST_F(AbiTest, ShutdownCompletesEveryCallWhileOthersStillDispatch) {
  // The backlog and the fleet are bounded, so that a slow machine can still withdraw all in time.
  LoadedModule& module = Start("pool: {max_pending: 100}");
  Ledger ledger;
  {
    const Traffic traffic(1000, [&](int i) { module.SetDevice({std::to_string(i % 200)}, ledger.Next()); });
    ASSERT_EVENTUALLY(ledger.Count(QTSS_NoErr) > 100);
    ASSERT_OK(module.Shutdown());
    ASSERT_EVENTUALLY(ledger.Count(QTSS_OutOfState) > 0);
  }
  EXPECT_EQ(ledger.Pending(), 0u);
  EXPECT_THAT(Redis().Keys("Device:*"), IsEmpty());
}

TEST_F(AbiTest, AStopWithAFleetOnAFrozenRedisCompletesEveryCall) {
  LoadedModule module(Redis().Yaml());
  module.AwaitReady();
  RegisterAll(module, Serials(10000));
  Ledger ledger;
  Server().Freeze();
  {
    const Traffic traffic(200, [&](int i) { module.SetDevice({std::to_string(i)}, ledger.Next()); });
    ASSERT_EVENTUALLY(ledger.Pending() > 10);
    ASSERT_OK(module.Shutdown());
  }
  EXPECT_EQ(ledger.Pending(), 0u);
}

TEST_F(AbiTest, AStateFolderKeepsTheNodesIdAndItsDrains) {
  const TempDir state;
  LoadedModule& before = Start("", {.stateDir = state.Path()});
  const std::string node = before.GetStatus().node;
  Report(before, {{"a", 0}});
  ASSERT_OK(before.DrainMediaNode("a", true));
  ASSERT_OK(before.Shutdown());
  Server().Restart();
  LoadedModule& after = Start("", {.stateDir = state.Path()});
  EXPECT_EQ(after.GetStatus().node, node);
  EXPECT_NE(Start().GetStatus().node, node);
  Report(after, {{"a", 0}});
  EXPECT_EQ(after.GetAssociatedDarwin("cam"), Easy_NoMediaNode);
}

TEST_F(AbiTest, RereadAppliesWhatItCanAndKeepsTheOldSettingsOnAnError) {
  LoadedModule& module = Start();
  const Answer<Prefs> prefs =
      module.RereadPrefs(Redis().Yaml(kLongTimeout + ", key_prefix: x") + "device_ttl: 1h\nnode_ttl: 30s");
  EXPECT_EQ(prefs->needsRestart, "redis.key_prefix");
  EXPECT_EQ(prefs->ttlIntervalMs, 10000);
  const Outcome refusal = module.RereadPrefs(Redis().Yaml() + "device_ttl: 1s\nnode_tll: 1s");
  EXPECT_EQ(refusal, QTSS_BadArgument);
  EXPECT_THAT(refusal.message, AllOf(HasSubstr("module.yaml:3"), HasSubstr("node_tll")));
  ASSERT_OK(module.SetDevice({"cam"}));
  EXPECT_GT(TtlOf("Device:cam"), 50min);
}

}  // namespace
}  // namespace easy::test
