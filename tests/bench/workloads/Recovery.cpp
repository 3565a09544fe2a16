// Faults strike while cameras keep registering. Each ends with every one of them whole in Redis.
#include <array>

#include "tests/bench/fleet/Keys.h"
#include "tests/bench/fleet/Traffic.h"
#include "tests/bench/harness/Bench.h"
#include "tests/bench/harness/Verdict.h"
#include "tests/support/Deployment.h"
#include "tests/support/FaultProxy.h"

namespace easy::bench {
namespace {

using namespace std::chrono_literals;

constexpr size_t kDevices = 10'000;
constexpr size_t kManyDevices = 100'000;
// Long enough for the pause between attempts to connect to reach its longest.
constexpr Milliseconds kDowntime = 5s;

// Where one fault's times go.
struct Stopwatch {
  Bench& bench;
  const char* fault;

  // Calls may succeed before the benchmark has seen the cause of it, which counts as no wait.
  void Note(std::string_view what, TimePoint from, TimePoint to, Milliseconds limit = {}) const {
    bench.Observe(fmt::format("{}: {}", fault, what), std::max(from, to) - from, limit);
  }
};

// A module with its devices registered, and more coming.
struct Drill {
  Drill(const std::string& settings, size_t devices) : fleet(devices + Traffic::kCameras), module(settings) {
    module.AwaitReady();
    fleet.Register(module.Abi(), devices);
    traffic.emplace(module, fleet, devices);
    traffic->AwaitService(Now());
  }

  const Fleet fleet;
  test::LoadedModule module;
  std::optional<Traffic> traffic;
};

// Calls that failed count too: the module is to remember them.
void RequireNothingLost(test::Deployment& redis, Traffic& traffic) {
  traffic.Stop();
  size_t whole = 0;
  const bool all = test::Eventually([&] {
    whole = 0;
    for (test::RedisServer* master : redis.Masters()) whole += CountWholeDevices(*master);
    return whole == traffic.Next();
  });
  Require(all, "Redis has {} of {} devices", whole, traffic.Next());
}

void LateStart(const Stopwatch& watch) {
  test::SingleServer redis;
  test::RedisServer& server = redis.Servers().front();
  server.Kill();
  const Fleet fleet(Traffic::kCameras);
  const TimePoint loading = Now();
  test::LoadedModule module(redis.Yaml());
  watch.Note("loads without Redis", loading, Now(), 100ms);
  Traffic traffic(module, fleet, 0);
  std::this_thread::sleep_for(kDowntime);
  const TimePoint started = Now();
  server.Start();
  watch.Note("serves, after Redis starts", started, traffic.AwaitService(loading), 2s);
  RequireNothingLost(redis, traffic);
}

template <size_t kCount>
void EmptyRestart(const Stopwatch& watch) {
  test::SingleServer redis;
  test::RedisServer& server = redis.Servers().front();
  Drill drill(redis.Yaml(), kCount);
  server.Kill();
  const TimePoint crashed = Now();
  std::this_thread::sleep_for(kDowntime);
  const TimePoint started = Now();
  server.Start();
  AwaitDevices(server, drill.fleet, drill.traffic->Next());
  const TimePoint whole = Now();
  watch.Note("serves, after Redis starts", started, drill.traffic->AwaitService(crashed), 2s);
  watch.Note(fmt::format("{},000 devices are back", kCount / 1000), started, whole, 5s);
  RequireNothingLost(redis, *drill.traffic);
}

void Freeze(const Stopwatch& watch) {
  test::SingleServer redis;
  Drill drill(redis.Yaml(), kDevices);
  const TimePoint frozen = Now();
  redis.Servers().front().Freeze();
  test::Await("the module to notice", [&] { return !drill.module.GetStatus().ready; });
  watch.Note("reports that it is not ready", frozen, Now(), 3s);
  std::this_thread::sleep_until(frozen + kDowntime);
  const TimePoint thawed = Now();
  redis.Servers().front().Thaw();
  watch.Note("serves, after the thaw", thawed, drill.traffic->AwaitService(frozen), 2s);
  RequireNothingLost(redis, *drill.traffic);
}

void SilentLinks(const Stopwatch& watch) {
  test::SingleServer redis;
  test::FaultProxy proxy(redis.Servers().front().Port());
  Drill drill(test::RedisYaml(proxy.Url()), kDevices);
  proxy.SilenceLinks();
  const TimePoint lost = Now();
  watch.Note("serves, after every link is lost", lost, drill.traffic->AwaitService(lost), 3s);
  RequireNothingLost(redis, *drill.traffic);
}

// Kills a master. `awaitSuccessor` returns once Redis itself has got over that.
void KillMaster(const Stopwatch& watch, test::Deployment& redis,
                const std::function<void(test::RedisServer&)>& awaitSuccessor) {
  Drill drill(redis.Yaml(), kDevices);
  test::RedisServer& master = *redis.Masters().front();
  master.Kill();
  const TimePoint crashed = Now();
  awaitSuccessor(master);
  const TimePoint replaced = Now();
  const TimePoint served = drill.traffic->AwaitService(crashed);
  watch.Note("serves, after the crash", crashed, served);
  watch.Note("serves, after the failover", replaced, served, 2s);
  RequireNothingLost(redis, *drill.traffic);
}

void SentinelCrash(const Stopwatch& watch) {
  test::SentinelSet redis;
  KillMaster(watch, redis, [&](test::RedisServer& dead) {
    test::Await("a new master", [&] { return redis.Masters().front() != &dead; });
  });
}

void ClusterCrash(const Stopwatch& watch) {
  test::RedisCluster redis({}, true);
  KillMaster(watch, redis, [&](test::RedisServer&) {
    test::Await("a third master", [&] { return redis.Masters().size() == 3; });
    redis.AwaitHealthy();
  });
}

// The old master goes on acknowledging writes, so success proves nothing: look in the new one.
void SentinelFailover(const Stopwatch& watch) {
  test::SentinelSet redis;
  Drill drill(redis.Yaml(), kDevices);
  redis.Failover();
  const TimePoint named = Now();
  AwaitDevices(*redis.Masters().front(), drill.fleet, drill.traffic->Next() + 1);
  watch.Note("the new master has every device", named, Now(), 5s);
  drill.traffic->AwaitService(named);
  RequireNothingLost(redis, *drill.traffic);
}

// Redis answers, but refuses until it is put right.
void Refusal(const Stopwatch& watch, const std::vector<test::Words>& harm, const test::Words& cure) {
  test::SingleServer redis({.config = "user cms on >secret ~* &* +@all"});
  test::RedisServer& server = redis.Servers().front();
  Drill drill(redis.Yaml("username: cms, password: secret"), kDevices);
  const TimePoint harmed = Now();
  for (const test::Words& command : harm) server.Run(command);
  test::Await("the module to notice", [&] { return !drill.module.GetStatus().ready; });
  watch.Note("names the cause", harmed, Now(), 2s);
  std::this_thread::sleep_until(harmed + kDowntime);
  const TimePoint cured = Now();
  server.Run(cure);
  watch.Note("serves, after the fix", cured, drill.traffic->AwaitService(cured), 2s);
  RequireNothingLost(redis, *drill.traffic);
}

void OutOfMemory(const Stopwatch& watch) {
  Refusal(watch, {{"CONFIG", "SET", "maxmemory", "1"}}, {"CONFIG", "SET", "maxmemory", "0"});
}

void WrongPassword(const Stopwatch& watch) {
  Refusal(watch, {{"ACL", "SETUSER", "cms", "resetpass"}, {"CLIENT", "KILL", "USER", "cms"}},
          {"ACL", "SETUSER", "cms", ">secret"});
}

// How long a cached route outlives a change that is made from outside.
void StaleRoute(const Stopwatch& watch) {
  test::RedisServer server;
  test::FaultProxy proxy(server.Port());
  test::LoadedModule module(test::RedisYaml(proxy.Url()) + "node_ttl: 5m");
  module.AwaitReady();
  for (const char* node : {"a", "b"}) Require(module.SetMediaNode({node}).Ok(), "cannot report a node");
  const auto move = [&](const std::string& node) {
    server.Run({"HSET", "Live:cam/1", "EasyDarwin", node});
    test::Await("the new route", [&] { return module.GetAssociatedDarwin("cam")->node == node; });
  };
  const auto measure = [&](std::string_view what, Milliseconds limit, const std::function<void()>& harm) {
    test::Await("tracking", [&] { return module.GetStatus().tracking; });
    move("a");
    const TimePoint start = Now();
    harm();
    move("b");
    watch.Note(what, start, Now(), limit);
  };
  measure("follows a change", 100ms, [] {});
  measure("with its tracking link killed", 100ms, [&] { server.Run({"CLIENT", "KILL", "TYPE", "pubsub"}); });
  measure("with that link silent", 3s, [&] { proxy.SilenceLinks("easyredis-watch"); });
}

void StopWhileFrozen(const Stopwatch& watch) {
  test::SingleServer redis;
  Drill drill(redis.Yaml(), kDevices);
  redis.Servers().front().Freeze();
  std::this_thread::sleep_for(100ms);
  const TimePoint start = Now();
  drill.module.Shutdown();
  watch.Note("stops, with calls pending", start, Now(), 2s);
}

struct Fault {
  const char* name;
  void (*strike)(const Stopwatch&);
};

constexpr Fault kFaults[] = {
    {"late_start", LateStart},
    {"empty_restart", EmptyRestart<kDevices>},
    {"empty_restart_large", EmptyRestart<kManyDevices>},
    {"freeze", Freeze},
    {"silent_links", SilentLinks},
    {"sentinel_crash", SentinelCrash},
    {"sentinel_failover", SentinelFailover},
    {"cluster_crash", ClusterCrash},
    {"out_of_memory", OutOfMemory},
    {"wrong_password", WrongPassword},
    {"stale_route", StaleRoute},
    {"stop_frozen", StopWhileFrozen},
};

}  // namespace

void Recovery(Bench& bench) {
  std::string failures;
  for (size_t round = 0; round < bench.Asked().Rounds(3, 1); ++round) {
    for (const Fault& fault : kFaults) {
      try {
        if (bench.Asked().Includes(fault.name)) fault.strike({bench, fault.name});
      } catch (const std::exception& failure) {
        failures += fmt::format("\n    {}: {}", fault.name, failure.what());
      }
    }
  }
  Require(failures.empty(), "{}", failures);
}

}  // namespace easy::bench
