// Masters change under Sentinel and in a Cluster.
#include "tests/support/ModuleTest.h"

namespace easy::test {
namespace {

class FailoverTest : public ModuleTest {
 protected:
  // Keeps registering through `fault`. Afterwards the masters must hold every device, old and new.
  void ExpectNothingLost(LoadedModule& module, const std::function<void()>& fault) {
    RegisterAll(module, Serials(1000));
    Ledger ledger;
    {
      const Traffic traffic(100, [&](int i) { module.SetDevice({std::to_string(i)}, ledger.Next()); });
      fault();
      EXPECT_EVENTUALLY(Serves(module));
    }
    const size_t devices = 1000 + ledger.Await().size();
    EXPECT_EVENTUALLY(Redis().Keys("Device:*").size() == devices && ListSerials(module).size() == devices);
  }

  // On the running servers. Redis 6.2 does not count subcommands apart.
  int64_t TopologyQueries() {
    int64_t queries = 0;
    for (RedisServer& server : Redis().Servers()) {
      if (server.IsRunning()) queries += server.Calls("cluster|slots") + server.Calls("cluster");
    }
    return queries;
  }

  int64_t Errors(const std::string& code) {
    int64_t errors = 0;
    for (RedisServer& server : Redis().Servers()) {
      const std::string count = server.Info("errorstat_" + code);
      if (!count.empty()) errors += std::stoll(count.substr(count.find('=') + 1));
    }
    return errors;
  }

  RedisServer& AnotherThan(const RedisServer& one) {
    return &one == &Server() ? Redis().Servers()[1] : Server();
  }
};

TEST_F(FailoverTest, SentinelReplacesADeadMasterThoughOneSentinelIsFrozen) {
  SentinelSet& redis = Deploy<SentinelSet>();
  ExpectNothingLost(StartWith(redis.Yaml()), [&] {
    redis.Sentinels().front().Freeze();
    Server().Kill();
    ASSERT_EVENTUALLY(redis.Masters().front() != &Server());
  });
}

TEST_F(FailoverTest, APlannedFailoverIsFollowedWhileTheOldMasterStillTakesWrites) {
  SentinelSet& redis = Deploy<SentinelSet>();
  ExpectNothingLost(StartWith(redis.Yaml()), [&] {
    // No Sentinel can demote the old master now, or close its connections: only their word tells of the
    // change.
    Server().Run({"ACL", "SETUSER", "default", "-slaveof", "-replicaof"});
    redis.Failover();
    ASSERT_EVENTUALLY(ClientIds(Server()).empty());
    EXPECT_EQ(Server().Info("role"), "master");
  });
}

TEST_F(FailoverTest, UnreachableSentinelsAreToldFromAnUnknownName) {
  SentinelSet& redis = Deploy<SentinelSet>();
  const auto yaml = [](const std::string& name, const std::string& address) {
    return "redis: {sentinel: {master: " + name + ", addresses: [" + address + "]}}";
  };
  ExpectCause(Load(yaml("misspelt", redis.Sentinels().front().Address())), "misspelt");
  ExpectCause(Load(yaml("cms", Loopback(FreePort()))), "Sentinel.*refused");
  ExpectCause(Load(yaml("cms", Server().Address())), "not a Sentinel");
  ExpectCause(Load(RedisYaml(redis.Sentinels().front().Url())), "is a Sentinel");
}

TEST_F(FailoverTest, LosingEverySentinelDoesNotStopAWorkingMaster) {
  SentinelSet& redis = Deploy<SentinelSet>();
  LoadedModule& module = Start();
  for (RedisServer& sentinel : redis.Sentinels()) sentinel.Kill();
  EXPECT_THROUGHOUT(3s, Serves(module));
  EXPECT_THAT(module.GetStatus().warning, HasSubstr("Sentinel at"));
}

TEST_F(FailoverTest, AClusterReplacesTheMasterThatWeStartedFrom) {
  RedisCluster& cluster = Deploy<RedisCluster>({}, true);
  ExpectNothingLost(StartWith(cluster.Yaml()), [&] {
    Server().Kill();
    ASSERT_EVENTUALLY(cluster.Masters().size() == 3);
    cluster.AwaitHealthy();
  });
}

TEST_F(FailoverTest, AClusterIsRecognisedFromAReplica) {
  RedisCluster& cluster = Deploy<RedisCluster>({}, true);
  cluster.TolerateStalls();
  LoadedModule& module = StartWith(RedisYaml(cluster.Servers().back().Url(), kLongTimeout));
  RegisterAll(module, Serials(30));
  EXPECT_THAT(cluster.Keys("Device:*"), SizeIs(30));
}

TEST_F(FailoverTest, AClusterThatIsDownIsNotFloodedWithTopologyQueries) {
  RedisCluster& cluster = Deploy<RedisCluster>();
  LoadedModule& module = StartWith(cluster.Yaml());
  cluster.Servers().back().Kill();
  ASSERT_EVENTUALLY(Server().Try({"GET", "b"}).text.starts_with("CLUSTERDOWN"));
  const TimePoint start = Now();
  const int64_t queries = TopologyQueries();
  {
    const Traffic traffic(5000,
                          [&](int i) { module.GetDevice(std::to_string(i), [](const Easy_Outcome&) {}); });
    ExpectCause(module, "Cluster is down|refused");
    std::this_thread::sleep_until(start + 10s);
  }
  const int64_t asked = TopologyQueries() - queries;
  EXPECT_LE(asked, 1 + (Now() - start) / 500ms);
  cluster.Servers().back().Start();
  EXPECT_EVENTUALLY(Serves(module));
}

TEST_F(FailoverTest, AClusterOnAllNewAddressesIsFoundThroughTheConfiguredOne) {
  RedisCluster& old = Deploy<RedisCluster>();
  RedisCluster successor;
  LoadedModule& module = StartWith(RedisYaml(Proxy().Url()));
  RegisterAll(module, Serials(100));
  Proxy().Retarget(successor.Servers().front().Port());
  for (RedisServer& server : old.Servers()) server.Kill();
  EXPECT_EVENTUALLY(Serves(module) && successor.Keys("Device:*").size() == 100);
}

TEST_F(FailoverTest, ReshardingWithAPasswordAndTlsCausesNoErrorAndLosesNoKey) {
  RedisCluster& cluster = Deploy<RedisCluster>({.password = "secret", .tls = &Tls()});
  cluster.TolerateStalls();
  LoadedModule& module = Start("node_ttl: 5m");
  Report(module, {{"a", 0}});
  const Words fleet = Serials(40, "{one slot}");
  RegisterAll(module, fleet);
  Ledger ledger;
  {
    const Traffic traffic(200, [&](int i) {
      const std::string& serial = fleet[i % fleet.size()];
      module.SetDevice({serial, std::to_string(i)}, ledger.Next());
      module.GetDevice(serial, ledger.Next());
      module.GetAssociatedDarwin(std::to_string(i), 1, ledger.Next());
    });
    for (const std::string& key :
         Words{fleet[0], "{Placement}", cluster.Keys("Devices:*").at(0), "EasyDarwin:a", fleet[0]}) {
      RedisServer& from = cluster.MasterOf(key);
      RedisServer& to = AnotherThan(from);
      const int slot = cluster.SlotOf(key);
      RedisCluster::BeginMove(slot, from, to);
      while (cluster.MoveKeys(slot, from, to, 4)) std::this_thread::sleep_for(30ms);
      std::this_thread::sleep_for(100ms);
      cluster.EndMove(slot, from, to);
    }
  }
  EXPECT_THAT(ledger.Failures(), IsEmpty());
  EXPECT_EQ(ListSerials(module), fleet);
  EXPECT_GT(Errors("ASK"), 0);
  EXPECT_GT(Errors("MOVED"), 0);
}

TEST_F(FailoverTest, AnAtomicSlotMigrationCausesNoErrorAndLosesNoKey) {
  RedisCluster& cluster = Deploy<RedisCluster>();
  cluster.TolerateStalls();
  LoadedModule& module = Start();
  RegisterAll(module, Serials(500));
  RedisServer& from = Server();
  RedisServer& to = AnotherThan(from);
  Ledger ledger;
  {
    const Traffic traffic(200, [&](int i) { module.SetDevice({std::to_string(i)}, ledger.Next()); });
    const std::string target = to.Run({"CLUSTER", "MYID"}).text;
    if (to.Try({"CLUSTER", "MIGRATION", "IMPORT", "0", "4000"}).error &&
        from.Try({"CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", "0", "4000", "NODE", target}).error) {
      GTEST_SKIP() << "set EASY_REDIS_SERVER to Redis 8.4 or Valkey 9, or later";
    }
    ASSERT_EVENTUALLY(from.Try({"GET", "b"}).text.starts_with("MOVED"));  // of slot 3300
    EXPECT_THROUGHOUT(1s, Serves(module));
  }
  EXPECT_THAT(ledger.Failures(), IsEmpty());
  EXPECT_EVENTUALLY(cluster.Keys("Device:*").size() == 500 + ledger.Await().size());
}

TEST_F(FailoverTest, AMasterIsFilledAgainWhileAnotherIsDead) {
  RedisCluster& cluster = Deploy<RedisCluster>({.config = "cluster-require-full-coverage no"});
  LoadedModule& module = StartWith(cluster.Yaml());
  RegisterAll(module, Serials(3000));
  const std::string index = cluster.Keys("Devices:*").at(0);
  RedisServer& healthy = cluster.MasterOf(index);
  const auto devices = [&healthy] { return healthy.Run({"KEYS", "Device:*"}).items.size(); };
  const size_t held = devices();
  AnotherThan(healthy).Kill();
  ExpectCause(module, "refused");
  healthy.Run({"FLUSHALL"});
  EXPECT_EVENTUALLY(devices() == held);
}

TEST_F(FailoverTest, ARedirectLoopEndsAfterFiveHops) {
  RedisCluster& cluster = Deploy<RedisCluster>();
  cluster.TolerateStalls();
  LoadedModule& module = Start();
  // The owner sends us on to a master that does not expect the slot, and that one sends us back.
  RedisServer& owner = cluster.MasterOf("Device:cam");
  owner.Run({"CLUSTER", "SETSLOT", std::to_string(cluster.SlotOf("Device:cam")), "MIGRATING",
             AnotherThan(owner).Run({"CLUSTER", "MYID"}).text});
  const int64_t before = Errors("ASK") + Errors("MOVED");
  EXPECT_THAT(module.GetDevice("cam").message, HasSubstr("redirect"));
  EXPECT_EQ(Errors("ASK") + Errors("MOVED") - before, 6);
}

}  // namespace
}  // namespace easy::test
