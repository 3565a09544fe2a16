// TLS, and the smallest ACL.
#include "tests/support/Crowd.h"
#include "tests/support/ModuleTest.h"
#include "tests/support/Paths.h"
#include "tests/support/Rounds.h"
#include "tests/support/Viewing.h"

namespace easy::test {
namespace {

class TlsTest : public ModuleTest {
 protected:
  static std::string Yaml(const std::string& host, uint16_t port, const std::string& tls) {
    return RedisYaml("rediss://" + host + ":" + std::to_string(port),
                     "password: s3cret, timeout: 4s, tls: " + tls) +
           "pool: {warm: 2}";
  }

  // The module names the cause, and nothing of ours crosses the wire in plain text.
  void ExpectRefusal(const std::string& host, const std::string& tls, const std::string& cause) {
    const auto leaked = std::make_shared<std::atomic<bool>>();
    Proxy().SetRule([leaked](const FaultProxy::Chunk& chunk) {
      if (chunk.Has("s3cret") || chunk.Has("HELLO")) *leaked = true;
    });
    LoadedModule& module = Load(Yaml(host, Proxy().Port(), tls));
    ExpectCause(module, cause);
    EXPECT_EQ(module.SetDevice({"cam"}), QTSS_NotConnected);
    EXPECT_THROUGHOUT(2s, !*leaked);
    EXPECT_THAT(module.Log(Easy_LogWarning), testing::Contains(ContainsRegex(cause)).Times(1));
  }
};

TEST_F(TlsTest, AnUnknownAuthorityIsRefused) {
  Deploy<SingleServer>({.tls = &Tls()});
  const Certificates stranger;
  ExpectRefusal("127.0.0.1", stranger.Yaml(), "not trusted");
  ExpectRefusal("127.0.0.1", "{}", "not trusted");
}

TEST_F(TlsTest, ACertificateForAnotherNameIsRefusedUnlessThatNameIsSet) {
  const Certificates elsewhere("DNS:redis.example.org");
  Deploy<SingleServer>({.config = "tls-auth-clients no", .password = "s3cret", .tls = &elsewhere});
  ExpectRefusal("127.0.0.1", elsewhere.Yaml(), "mismatch");
  ExpectRefusal("localhost", elsewhere.Yaml(), "mismatch");
  for (const std::string& tls :
       Words{"{server_name: redis.example.org, ca_file: " + elsewhere.CaFile() + "}", "{verify: false}"}) {
    EXPECT_EVENTUALLY(Serves(StartWith(Yaml("127.0.0.1", Server().Port(), tls))));
  }
}

TEST_F(TlsTest, AMissingClientCertificateIsNamed) {
  Deploy<SingleServer>({.tls = &Tls()});
  ExpectRefusal("localhost", "{ca_file: " + Tls().CaFile() + "}", "client certificate");
}

TEST_F(TlsTest, ARefusedClientCertificateIsNamedAndItsReplacementLoadedOnAReread) {
  Deploy<SingleServer>({.password = "s3cret", .tls = &Tls()});
  const TempDir folder;
  const auto install = [&folder](const Certificates& own) {
    return folder.Write("client.pem", *ReadFile(own.CertFile(), 1 << 16) + *ReadFile(own.KeyFile(), 1 << 16));
  };
  const std::string yaml =
      Yaml("127.0.0.1", Server().Port(),
           "{ca_file: " + Tls().CaFile() + ", cert_file: " + install(Certificates()) + "}");
  LoadedModule& module = Load(yaml);
  ExpectCause(module, "client certificate");
  EXPECT_THROUGHOUT(1s, Complaints(module, "plain port").empty());
  install(Tls());
  ASSERT_OK(module.RereadPrefs(yaml));
  EXPECT_EVENTUALLY(Serves(module));

  Server().Freeze();
  ExpectCause(module, "accepts connections but does not answer");
  EXPECT_THAT(Complaints(module, "plain port"), IsEmpty());
}

TEST_F(TlsTest, TlsToAPlainPortIsNamedAndNeverFallsBack) {
  ExpectRefusal("127.0.0.1", Tls().Yaml(), "plain port");
}

TEST_F(TlsTest, PlainTextToATlsPortIsNamed) {
  Deploy<SingleServer>({.tls = &Tls()});
  ExpectCause(Load(RedisYaml("redis://" + Server().Address())), "rediss://");
}

TEST_F(TlsTest, AnUnusableFileIsRefusedAtTheStart) {
  const Certificates other;
  LoadedModule module;
  const auto refusal = [&](const std::string& tls) {
    return module.Initialize(Yaml("127.0.0.1", FreePort(), tls)).message;
  };
  EXPECT_THAT(refusal("{ca_file: " + Tls().CaFile() + ".missing}"), HasSubstr("ca_file"));
  EXPECT_THAT(refusal("{cert_file: " + Tls().CertFile() + ", key_file: " + other.KeyFile() + "}"),
              HasSubstr("key_file"));
}

void ExerciseCrowd(LoadedModule& module) {
  for (const int64_t limit : {2, 2, 1})
    EXPECT_FALSE(RateLimit(module, "k", limit, 600'000 + limit)->degraded);
  EXPECT_OK(AbandonPage(module, "p", GetPage(module, "p", {.refresh = true})->lease));
  EXPECT_TRUE(PutPage(module, "p", "body", GetPage(module, "p")->lease)->stored);
  EXPECT_OK(InvalidatePage(module, "p"));
  EXPECT_EVENTUALLY(ListSlowest(module, "pages")->total == 1);
  EXPECT_OK(UpdateRecord(module, {.key = "r", .fields = {{"a", "1"}}, .ttlMs = 600'000}));
  EXPECT_OK(GetRecord(module, "r"));
  EXPECT_TRUE(DelRecord(module, "r").value);
  EXPECT_OK(CheckHealth(module, "n", {{Text("gone"), 1}}, {.every_ms = 1000}));
  EXPECT_EVENTUALLY(ListAlerts(module)->alerts.size() == 1);
  EXPECT_THAT(ListCallStats(module).value, Not(IsEmpty()));
  EXPECT_THAT(ListLatestCalls(module, "DelRecord").value, SizeIs(1));
}

class SecuredTest : public TopologyTest {
 protected:
  static void ExerciseViewing(LoadedModule& module) {
    const std::string token = IssueToken(module, "ann", "nvr")->token;
    EXPECT_TRUE(CheckToken(module, token, "nvr", "first").allowed);
    EXPECT_EVENTUALLY(ListViews(module).views.size() == 1);
    EXPECT_OK(EndView(module, "ann", "first"));
    EXPECT_OK(RevokeViewer(module, "ann"));
    EXPECT_OK(Push(module, Easy_AllowPush_Role, "192.0.2.7"));
    EXPECT_EQ(Push(module, Easy_CheckPush_Role, "192.0.2.8"), QTSS_ValueNotFound);
  }

  // Takes a round of a series through its whole life.
  void ExerciseRounds(const std::string& yaml) {
    const TempDir folder;
    LoadedModule& module =
        StartWith(yaml + kSharedKey + "rounds: {linger: 100ms}", {.stateDir = folder.Path()});
    EXPECT_OK(CreateRound(module, {.name = "show", .importedCodes = 1, .deny = {"bad"}, .series = "all"}));
    EXPECT_OK(ImportCodes(module, "show", {"code"}));
    for (const char* account : {"ann", "bob", "bad"}) EXPECT_OK(ClaimCode(module, "show", account));
    EXPECT_OK(RedeemCode(module, "show", "ann", "code"));
    EXPECT_EVENTUALLY(GetRound(module, "show").value.counts["denied"][5] == 1);
    Redis().Run(
        {"HSET", Redis().Keys("Easy:Round:{[0-9]*}[0-9a-f]*").at(0), "closes_at", "1", "redeem_until", "1"});
    EXPECT_EVENTUALLY(GetRound(module, "show")->state == "retired");
    EXPECT_OK(module.Shutdown());
  }

  // Uses every role, and the paths that only faults and timers lead to.
  void Exercise(const std::string& yaml) {
    Redis().TolerateStalls();
    ExerciseRounds(yaml);
    LoadedModule& first = StartWith(yaml + kSharedKey + "device_ttl: 4s\nnode_ttl: 1m");
    LoadedModule& second = StartWith(yaml + kSharedKey + "node_ttl: 1m");
    ExerciseCrowd(second);
    Device nvr{"nvr", "s1"};
    for (int i = 0; i < 5000; ++i) nvr.channels.push_back({i, "a name that fills several TLS records"});
    EXPECT_OK(first.SetDevice(nvr));
    nvr.session = "s2";
    EXPECT_OK(second.SetDevice(nvr));
    EXPECT_EVENTUALLY(first.Superseded().size() == 1);
    EXPECT_TRUE(first.GetDevice("nvr")->channels == nvr.channels);
    EXPECT_OK(first.GetAssociatedCMS("nvr"));
    EXPECT_OK(first.SetMediaNode({.node = "b", .kind = "mediamtx"}));
    Report(first, {{"a", 0}});
    EXPECT_OK(first.GetAssociatedDarwin("nvr"));
    for (const bool on : {true, false}) {
      EXPECT_OK(first.DrainMediaNode("b", on));
      EXPECT_OK(first.UpdateStreamInfo({"nvr", 1, "a", on}));
      Report(first, {{"a", 1}});
      EXPECT_EVENTUALLY(second.GetAssociatedDarwin("nvr")->isOn == on);
    }
    ExerciseViewing(first);
    EXPECT_THROUGHOUT(4s, first.SetDevice({"renewed", "s"}).Ok());
    Redis().RunOnMasters({"FLUSHALL"});
    EXPECT_EVENTUALLY(first.SetDevice({"renewed", "s"}).Ok() && ListSerials(second).size() == 2);
    EXPECT_TRUE(second.DelDevice("nvr", "s2").value);
    for (LoadedModule* module : {&first, &second}) {
      EXPECT_TRUE(module->GetStatus().tracking);
      EXPECT_OK(module->Shutdown());
      EXPECT_THAT(Complaints(*module, "permission"), IsEmpty());
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Every, SecuredTest, testing::Values("single", "sentinel", "cluster"),
                         SecuredTest::Name);

TEST_P(SecuredTest, WorksWithPasswordsOurOwnAuthorityAndClientCertificates) {
  Exercise(DeployTopology({.password = "s3cret", .tls = &Tls()}).Yaml(kLongTimeout));
}

TEST_P(SecuredTest, TheShippedAclIsEnough) {
  Deployment& redis = DeployTopology({.config = *ReadFile(SourcePath("conf/redis-acl.conf"), 1 << 16)});
  Exercise(redis.Yaml(kLongTimeout + ", username: easyredis, password: PASSWORD"));
  for (RedisServer& server : redis.Servers()) {
    for (const RedisReply& denial : server.Run({"ACL", "LOG"}).items)
      ADD_FAILURE() << denial.Fields()["object"];
  }
}

}  // namespace
}  // namespace easy::test
