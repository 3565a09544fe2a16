// Players ask for streams that are not live yet, in a Redis that holds a large fleet.
#include <algorithm>
#include <span>

#include "tests/bench/baselines/ClassicPool.h"
#include "tests/bench/fleet/Keys.h"
#include "tests/bench/fleet/LiveStreams.h"
#include "tests/bench/harness/Verdict.h"

namespace easy::bench {
namespace {

constexpr size_t kDevices = 100'000;

// The loads that the answers add up to must be level, and asking again must give the same node.
void RequireReserved(test::LoadedModule& module, const Fleet& fleet, std::span<const size_t> chosen) {
  std::vector<int64_t> loads;
  for (const MediaServer& server : fleet.Servers()) loads.push_back(server.load);
  for (const size_t server : chosen) ++loads[server];
  const int64_t lowest = std::ranges::min(loads);
  for (const size_t server : chosen) {
    Require(loads[server] <= lowest + 1, "one node was given a load of {} and another {}", loads[server],
            lowest);
  }
  for (size_t i = 0; i < chosen.size(); i += 1 + chosen.size() / 100) {
    Require(module.GetAssociatedDarwin(fleet[i].serial)->node == fleet.Servers()[chosen[i]].id,
            "the reservation for {} did not hold", fleet[i].serial);
  }
}

void PlayModule(Turn& turn, const Fleet& fleet) {
  WriteMediaServers(turn.Port(), fleet);
  test::LoadedModule& module = turn.StartModule();
  AwaitMediaServers(module, fleet);
  fleet.Register(module.Abi(), kDevices);

  std::vector<size_t> chosen(kDevices);
  const auto isRight = [&](size_t i, const void* result) {
    const auto& route = *static_cast<const QTSS_GetAssociatedDarwin_Result*>(result);
    const std::vector<MediaServer>& servers = fleet.Servers();
    chosen[i] = std::ranges::find(servers, route.http_port, &MediaServer::http) - servers.begin();
    return !route.is_on && chosen[i] < servers.size() && servers[chosen[i]].Matches(route);
  };
  const Calls calls{Easy_RedisGetAssociatedDarwin_Role, [&](size_t i) { return &fleet.Lookup(i); }, isRight};
  const size_t placed = turn.Race(Dispatching(module.Abi(), calls), kDevices);
  RequireReserved(module, fleet, std::span(chosen).first(placed));
}

// It reserves nothing, so the least loaded server is the right answer every time.
void PlayClassic(Turn& turn, ClassicPool& pool, const Fleet& fleet) {
  WriteMediaServers(turn.Port(), fleet);
  WriteDevices(turn.Port(), fleet);
  const auto place = [&](size_t i) {
    const ClassicPool::Route route = pool.GetAssociatedDarwin(fleet[i]);
    Require(!route.isOn && fleet.Servers().front().Matches(route.ip, route.httpPort, route.rtspPort),
            "placement {} got a wrong answer", i);
  };
  turn.Race(OnThreads(ClassicPool::kThreads, place), kDevices);
}

}  // namespace

void Place(Bench& bench) {
  const Fleet fleet(kDevices);
  Contest contest =
      AgainstClassic([&](Turn& turn) { PlayModule(turn, fleet); },
                     [&](Turn& turn, ClassicPool& pool) { PlayClassic(turn, pool, fleet); }, 500);
  contest.rounds = 3;
  contest.quickRounds = 1;
  bench.Compare(contest);
}

}  // namespace easy::bench
