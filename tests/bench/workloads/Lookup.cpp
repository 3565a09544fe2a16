// Players ask where live streams are.
#include "tests/bench/baselines/BoostRedis.h"
#include "tests/bench/baselines/ClassicPool.h"
#include "tests/bench/fleet/LiveStreams.h"

namespace easy::bench {
namespace {

constexpr auto Scatter = LiveStreams::Scatter;

constexpr std::string_view kLookupScript = R"lua(
local node = redis.call('HGET', KEYS[1], 'EasyDarwin')
return node and redis.call('HMGET', 'EasyDarwin:' .. node, 'IP', 'HTTP', 'RTSP'))lua";

Driver ModuleLookups(Turn& turn, const Fleet& fleet, const std::string& settings = "") {
  test::LoadedModule& module = turn.StartModule(settings);
  AwaitMediaServers(module, fleet);
  const auto params = [&fleet](size_t i) { return &fleet.Lookup(Scatter(i)); };
  const auto isRight = [&fleet](size_t i, const void* result) {
    const auto& route = *static_cast<const QTSS_GetAssociatedDarwin_Result*>(result);
    return route.is_on && fleet.ServerOf(Scatter(i)).Matches(route);
  };
  return Dispatching(module.Abi(), {Easy_RedisGetAssociatedDarwin_Role, params, isRight});
}

Driver ClassicLookups(ClassicPool& pool, const Fleet& fleet) {
  return OnThreads(ClassicPool::kThreads, [&](size_t i) {
    const ClassicPool::Route route = pool.GetAssociatedDarwin(fleet[Scatter(i)]);
    Require(route.isOn && fleet.ServerOf(Scatter(i)).Matches(route.ip, route.httpPort, route.rtspPort),
            "lookup {} got a wrong answer", i);
  });
}

Driver BoostLookups(Turn& turn, const Fleet& fleet) {
  const auto write = [&fleet, sha = turn.LoadScript(kLookupScript)](size_t i, BoostRequest& request) {
    request.Push({"EVALSHA", sha, "1", fleet[Scatter(i)].liveKey});
  };
  const auto isRight = [&fleet](size_t i, auto fields) {
    return fields.size() == 3 && fleet.ServerOf(Scatter(i)).Matches(fields[0], fields[1], fields[2]);
  };
  return OnBoostRedis(turn.Port(), {write, isRight});
}

void Lookup(Bench& bench, const Fleet& fleet, void (LiveStreams::*race)(const Driver&), double classicTarget,
            double boostTarget) {
  const auto play = [&](Turn& turn, const std::function<Driver()>& connect) {
    LiveStreams streams(turn, fleet);
    (streams.*race)(connect());
  };
  const auto module = [&](Turn& turn) { play(turn, [&] { return ModuleLookups(turn, fleet); }); };
  const auto classic = [&](Turn& turn, ClassicPool& pool) {
    play(turn, [&] { return ClassicLookups(pool, fleet); });
  };
  const auto boost = [&](Turn& turn) { play(turn, [&] { return BoostLookups(turn, fleet); }); };
  Contest contest = AgainstClassic(module, classic, classicTarget);
  contest.contenders.push_back({kBoostRedis, boost, boostTarget});
  bench.Compare(contest);
}

}  // namespace

void LookupHot(Bench& bench) { Lookup(bench, Fleet(LiveStreams::kHot), &LiveStreams::RaceHot, 100, 10); }

void LookupStatistics(Bench& bench) {
  const Fleet fleet(LiveStreams::kHot);
  const auto with = [&fleet](const char* settings) {
    return [&fleet, settings](Turn& turn) {
      LiveStreams streams(turn, fleet);
      streams.RaceHot(ModuleLookups(turn, fleet, settings));
    };
  };
  bench.Compare(
      {.contenders = {{kModule, with("")}, {"no_statistics", with("statistics: {enabled: false}\n"), 0.95}},
       .rounds = 11});
}

void LookupCold(Bench& bench) {
  Lookup(bench, Fleet(bench.Asked().quick ? 30'000 : 100'000), &LiveStreams::RaceCold, 8, 0);
}

}  // namespace easy::bench
