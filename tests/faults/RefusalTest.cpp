// Redis answers, but refuses. Each cause is named in the status, and logged once.
#include <filesystem>

#include "tests/support/ModuleTest.h"

namespace easy::test {
namespace {

class RefusalTest : public ModuleTest {
 protected:
  // Under a stream of failing calls, the log still has the cause only once.
  static void ExpectDiagnosis(LoadedModule& module, const std::string& cause) {
    ExpectCause(module, cause);
    for (const std::string& serial : Serials(20))
      EXPECT_THAT(module.SetDevice({serial}).message, HasSubstr(cause));
    EXPECT_THROUGHOUT(2500ms, !module.GetStatus().ready);
    EXPECT_THAT(Complaints(module, cause), SizeIs(1));
  }

  void ExpectWritesRefused(const std::string& cause, const std::function<void()>& harm, const Words& cure) {
    LoadedModule& module = Start();
    RegisterAll(module, {"before"});
    ASSERT_EVENTUALLY(ClientIds(Server()).size() == 16 && module.GetStatus().tracking);
    const int64_t connects = module.GetStatus().connects;
    harm();
    ExpectDiagnosis(module, cause);
    EXPECT_OK(module.GetDevice("before"));
    Server().Run(cure);
    EXPECT_EVENTUALLY(Serves(module));
    EXPECT_EVENTUALLY(ListSerials(module).size() == 21) << "the refused devices are written in the end";
    EXPECT_EQ(module.GetStatus().connects, connects);
  }

  static void ExpectNoSecret(LoadedModule& module) {
    Words said = module.Log();
    said.insert(said.end(), {module.GetStatus().reason, module.GetDevice("cam").message});
    EXPECT_THAT(said, Each(Not(HasSubstr("s3cret"))));
  }
};

TEST_F(RefusalTest, OutOfMemory) {
  ExpectWritesRefused("out of memory",
                      [this] {
                        Server().Run({"CONFIG", "SET", "maxmemory", "1"});
                      },
                      {"CONFIG", "SET", "maxmemory", "0"});
}

TEST_F(RefusalTest, StreamsArePlacedThoughRedisIsOutOfMemory) {
  LoadedModule& module = Start("node_ttl: 10m");
  Report(module, {{"a", 0}});
  Server().Run({"CONFIG", "SET", "maxmemory", "1"});
  EXPECT_EQ(module.GetAssociatedDarwin("cam")->node, "a");
}

TEST_F(RefusalTest, TooFewReplicas) {
  ExpectWritesRefused("too few replicas",
                      [this] {
                        Server().Run({"CONFIG", "SET", "min-replicas-to-write", "1"});
                      },
                      {"CONFIG", "SET", "min-replicas-to-write", "0"});
}

TEST_F(RefusalTest, CannotSaveToDisk) {
  const auto spoilSaving = [this] {
    std::filesystem::create_directory(Server().Folder().Path("dump.rdb"));
    Server().Run({"CONFIG", "SET", "save", "3600 1"});
    Server().Run({"BGSAVE"});
  };
  ExpectWritesRefused("cannot save", spoilSaving, {"CONFIG", "SET", "stop-writes-on-bgsave-error", "no"});
}

TEST_F(RefusalTest, AnEndlessScriptCostsNoConnection) {
  Deploy<SingleServer>({.config = "lua-time-limit 50"});
  LoadedModule& module = StartWith(Redis().Yaml("timeout: 5s"));
  ASSERT_EVENTUALLY(ClientIds(Server()).size() == 16);
  const auto links = ClientIds(Server());
  const FileDescriptor culprit = Connect(Server().Port());
  SendAll(culprit, "EVAL 'while true do end' 0\r\n");
  ExpectCause(module, "busy");
  EXPECT_THAT(module.SetDevice({"cam"}).message, HasSubstr("busy"));
  Server().Run({"SCRIPT", "KILL"});
  EXPECT_EVENTUALLY(Serves(module) && Exists("Device:cam"));
  EXPECT_TRUE(std::ranges::includes(ClientIds(Server()), links));
}

TEST_F(RefusalTest, StillLoadingItsData) {
  Deploy<SingleServer>(
      {.config = "key-load-delay 20000\nloading-process-events-interval-bytes 1024\nrdbcompression no"});
  LoadedModule& module = StartWith(Redis().Yaml());
  for (const std::string& key : Serials(2000)) Server().Run({"SET", key, std::string(1024, 'x')});
  Server().Run({"SAVE"});
  Server().Restart();
  ExpectCause(module, "loading");
  EXPECT_FALSE(module.SetDevice({"cam"}).Ok());
  // The second start loads the same file without the delay.
  Server().Folder().Write("redis.conf", Server().Folder().Read("redis.conf") + "key-load-delay 0\n");
  if (Server().Try({"CONFIG", "SET", "key-load-delay", "0"}).error) Server().Restart();
  EXPECT_EVENTUALLY(Serves(module) && Exists("Device:cam"));
}

TEST_F(RefusalTest, AWrongPasswordUntilTheSettingsAreReread) {
  Deploy<SingleServer>({.password = "right-s3cret"});
  LoadedModule& module = Load(RedisYaml("redis://:wrong-s3cret@" + Server().Address()));
  ExpectDiagnosis(module, "wrong password");
  ExpectNoSecret(module);
  EXPECT_EQ(module.RereadPrefs(Redis().Yaml())->needsRestart, "");
  EXPECT_EVENTUALLY(Serves(module));
}

TEST_F(RefusalTest, ARereadKeepsThePasswordInTheHostsUrl) {
  Deploy<SingleServer>(
      {.config = "user cms on >s3cret ~* &* +@all -@dangerous +info\n", .password = "other"});
  LoadedModule& module = StartWith("", {.redisUrl = "redis://cms:s3cret@" + Server().Address()});
  EXPECT_EQ(module.RereadPrefs("device_ttl: 5m")->needsRestart, "");
  const int64_t connects = module.GetStatus().connects;
  Server().Run({"CLIENT", "KILL", "USER", "cms"});
  EXPECT_EVENTUALLY(module.GetStatus().connects > connects && Serves(module));
}

TEST_F(RefusalTest, AMissingPassword) {
  Deploy<SingleServer>({.password = "s3cret"});
  ExpectDiagnosis(Load(RedisYaml(Server().Url())), "wants a password");
}

TEST_F(RefusalTest, APasswordThatChangesUnderUs) {
  Deploy<SingleServer>({.config = "user cms on >s3cret ~* &* +@all"});
  LoadedModule& module = StartWith(Redis().Yaml("username: cms, password: s3cret"));
  Server().Run({"ACL", "SETUSER", "cms", "resetpass"});
  Server().Run({"CLIENT", "KILL", "USER", "cms"});
  ExpectDiagnosis(module, "wrong password");
  ExpectNoSecret(module);
  Server().Run({"ACL", "SETUSER", "cms", ">s3cret"});
  EXPECT_EVENTUALLY(Serves(module));
}

TEST_F(RefusalTest, AServerThatEchoesOurHandshakeLeaksNoPassword) {
  Deploy<SingleServer>({.config = "rename-command HELLO ''"});
  LoadedModule& module = Load(Redis().Yaml("password: s3cret"));
  ExpectCause(module, "6.2");
  ExpectNoSecret(module);
}

TEST_F(RefusalTest, AMissingPermission) {
  Deploy<SingleServer>({.config = "user cms on >s3cret ~* &* +@all -@scripting"});
  LoadedModule& module = Load(Redis().Yaml("username: cms, password: s3cret"));
  ExpectDiagnosis(module, "permission");
  Server().Run({"ACL", "SETUSER", "cms", "+@all"});
  EXPECT_EVENTUALLY(Serves(module));
}

TEST_F(RefusalTest, ADrainThatRedisRefusesIsNotSaidToHaveHadNoEffect) {
  LoadedModule& module = Start("node_ttl: 10m");
  Report(module, {{"a", 0}});
  Server().Run({"CONFIG", "SET", "maxmemory", "1"});
  EXPECT_EQ(module.DrainMediaNode("a", true), Easy_OutcomeUnknown);
  Server().Run({"CONFIG", "SET", "maxmemory", "0"});
  EXPECT_EVENTUALLY(Exists("Easy:Drains"));
}

TEST_F(RefusalTest, TooManyClients) {
  Server().Run({"CONFIG", "SET", "maxclients", "1"});
  LoadedModule& module = Load(Redis().Yaml());
  ExpectDiagnosis(module, "too many clients");
  Server().Run({"CONFIG", "SET", "maxclients", "1000"});
  EXPECT_EVENTUALLY(Serves(module));
}

TEST_F(RefusalTest, ADemotedMasterIsLeftForWhateverTheAddressLeadsTo) {
  RedisServer successor;
  LoadedModule& module = StartWith(RedisYaml(Proxy().Url()));
  RegisterAll(module, {"before"});
  Server().Run({"REPLICAOF", "127.0.0.1", std::to_string(successor.Port())});
  ExpectCause(module, "replica");
  EXPECT_FALSE(module.SetDevice({"during"}).Ok());
  Proxy().Retarget(successor.Port());
  EXPECT_EVENTUALLY(successor.Run({"EXISTS", "Device:before", "Device:during"}).integer == 2);
  EXPECT_EVENTUALLY(Serves(module));
}

TEST_F(RefusalTest, LostScriptsCauseNoErrorAndNoReordering) {
  LoadedModule& module = Start();
  const Words fleet = Serials(50);
  for (const std::string& session : Serials(30, "s")) {
    Ledger ledger;
    for (const std::string& serial : fleet) {
      module.SetDevice({serial, session}, ledger.Next());
      if (serial == fleet[25] || serial == fleet.front()) Server().Run({"SCRIPT", "FLUSH"});
      module.DelDevice(serial, session, ledger.Next([](const void* result) {
        EXPECT_TRUE(static_cast<const Easy_DelDevice_Result*>(result)->removed);
      }));
    }
    ASSERT_THAT(ledger.Failures(), IsEmpty());
    ASSERT_THAT(Redis().Keys("Device:*"), IsEmpty());
  }
  EXPECT_THAT(Server().Info("errorstat_NOSCRIPT"), Not(IsEmpty()));
}

TEST_F(RefusalTest, ADisabledCommandIsNamedAndLosesNoDevice) {
  LoadedModule& module = Start();
  RegisterAll(module, {"cam"});
  const std::string config = Server().Folder().Read("redis.conf");
  Server().Folder().Write("redis.conf", config + "rename-command EVAL ''\nrename-command EVALSHA ''\n");
  Server().Restart();
  ExpectCause(module, "lacks a command");
  Server().Folder().Write("redis.conf", config);
  Server().Restart();
  EXPECT_EVENTUALLY(Exists("Device:cam"));
}

TEST_F(RefusalTest, AScriptThatIsCutShortMayHaveHadItsEffect) {
  Deploy<SingleServer>({.config = "user cms on >s3cret ~* &* +@all -pexpire"});
  LoadedModule& module = Load(Redis().Yaml(kLongTimeout + ", username: cms, password: s3cret"));
  EXPECT_EQ(module.SetDevice({"cam"}), Easy_OutcomeUnknown);
  ExpectCause(module, "permission");
}

TEST_F(RefusalTest, WithoutPublishNoHeartbeatIsAnsweredFromMemory) {
  Deploy<SingleServer>({.config = "user cms on >s3cret ~* &* +@all -publish"});
  const std::string yaml = Redis().Yaml(kLongTimeout + ", username: cms, password: s3cret");
  LoadedModule& first = StartWith(yaml);
  ASSERT_OK(first.SetDevice({"cam", "old"}));
  ASSERT_OK(StartWith(yaml).SetDevice({"cam", "new"}));
  EXPECT_EQ(first.SetDevice({"cam", "old"}), Easy_Superseded);
  EXPECT_THAT(first.GetStatus().warning, HasSubstr("PUBLISH"));
}

TEST_F(RefusalTest, WithoutInfoEvictionIsWarnedOfAndHeartbeatsMendIt) {
  Deploy<SingleServer>({.config = "user cms on >s3cret ~* &* +@all -info"});
  LoadedModule& module = StartWith(Redis().Yaml(kLongTimeout + ", username: cms, password: s3cret"));
  EXPECT_THAT(module.GetStatus().warning, HasSubstr("eviction policy is unknown"));
  RegisterAll(module, {"cam"});
  Server().Run({"DEL", "Device:cam"});
  RegisterAll(module, {"cam"});
  EXPECT_TRUE(Exists("Device:cam"));
  Server().Run({"ACL", "SETUSER", "cms", "+info"});
  EXPECT_EVENTUALLY(module.GetStatus().warning.empty());
}

TEST_F(RefusalTest, AnOwnKeyOfTheWrongTypeIsWarnedOf) {
  LoadedModule& module = Start();
  Server().Run({"SET", "Nodes", "x"});
  EXPECT_EQ(module.ListDevices(), QTSS_RequestFailed);
  EXPECT_THAT(module.GetStatus().warning, HasSubstr("wrong type"));
}

}  // namespace
}  // namespace easy::test
