// The lead over the classic pool when Redis is near, and when it is a millisecond's round trip away.
#include <poll.h>

#include "tests/bench/baselines/ClassicPool.h"
#include "tests/bench/fleet/Keys.h"
#include "tests/bench/fleet/LiveStreams.h"
#include "tests/bench/harness/Verdict.h"
#include "tests/support/TcpServer.h"

namespace easy::bench {
namespace {

using namespace std::chrono_literals;

constexpr size_t kCameras = 100'000;

// Holds each request back for a millisecond, as a long wire would: what follows it is not held up further.
void Delay(uint16_t target, const FileDescriptor& client) {
  const FileDescriptor server = test::Connect(target);
  std::deque<std::pair<TimePoint, std::string>> held;
  for (bool isOpen = server.IsOpen(); isOpen;) {
    const auto left =
        held.empty() ? 0ns : std::max<std::chrono::nanoseconds>(held.front().first - Now(), 0ns);
    const timespec timeout{.tv_nsec = left.count()};
    pollfd ends[] = {{client.Get(), POLLIN}, {server.Get(), POLLIN}};
    ppoll(ends, 2, held.empty() ? nullptr : &timeout, nullptr);
    if (ends[0].revents != 0) isOpen = !held.emplace_back(Now() + 1ms, test::Receive(client)).second.empty();
    if (ends[1].revents != 0) {
      const std::string reply = test::Receive(server);
      isOpen = isOpen && !reply.empty() && test::SendAll(client, reply);
    }
    for (; !held.empty() && held.front().first <= Now(); held.pop_front())
      test::SendAll(server, held.front().second);
  }
}

struct Race {
  const char* name;
  bool needsStreams;
  std::function<Driver(const Easy_Module&)> module;
  std::function<void(ClassicPool&, size_t)> classic;
};

double Rate(const Bench& bench, const Fleet& fleet, const Race& race, bool isFar, bool isOurs) {
  Turn turn(bench.Asked().Length(600ms, 200ms));
  if (race.needsStreams) std::ignore = LiveStreams(turn, fleet);
  const test::TcpServer proxy(std::bind_front(Delay, turn.Port()));
  if (isOurs) {
    test::LoadedModule module(test::RedisYaml(isFar ? proxy.Url() : turn.Redis().Url()));
    module.AwaitReady();
    if (race.needsStreams) AwaitMediaServers(module, fleet);
    const size_t done = turn.Race(race.module(module.Abi()), kCameras);
    if (!race.needsStreams) RequireWholeDevices(turn.Redis(), done);
  } else {
    ClassicPool pool(isFar ? proxy.Port() : turn.Port(), ClassicPool::kConnections);
    turn.Race(OnThreads(ClassicPool::kThreads, [&](size_t i) { race.classic(pool, i); }), kCameras);
  }
  return turn.Measured().perSecond;
}

}  // namespace

void Latency(Bench& bench) {
  const Fleet fleet(kCameras);
  const auto set = [&](ClassicPool& pool, size_t i) { pool.SetDevice(fleet[i], kTtlSeconds); };
  const auto find = [&](ClassicPool& pool, size_t i) {
    const ClassicPool::Route route = pool.GetAssociatedDarwin(fleet[i]);
    Require(route.isOn && route.ip == fleet.ServerOf(i).ip, "lookup {} got a wrong answer", i);
  };
  const Calls lookups{
      Easy_RedisGetAssociatedDarwin_Role, [&](size_t i) { return &fleet.Lookup(i); },
      [&](size_t i, const void* result) {
        return fleet.ServerOf(i).Matches(*static_cast<const QTSS_GetAssociatedDarwin_Result*>(result));
      }};
  const Race races[] = {
      {"`register`", false, [&](const Easy_Module& abi) { return Dispatching(abi, fleet.SetDeviceCalls()); },
       set},
      {"`register_blocking_16`", false,
       [&](const Easy_Module& abi) { return Blocking(abi, ClassicPool::kThreads, fleet.SetDeviceCalls()); },
       set},
      {"`lookup_cold`", true, [&](const Easy_Module& abi) { return Dispatching(abi, lookups); }, find}};
  for (size_t round = 0; round < bench.Asked().Rounds(3, 1); ++round) {
    for (const Race& race : races) {
      for (const bool isFar : {false, true}) {
        const double ours = Rate(bench, fleet, race, isFar, true);
        const double theirs = Rate(bench, fleet, race, isFar, false);
        const std::string distance = isFar ? "1 ms away: " : "Near: ";
        bench.Tabulate(race.name, distance + "calls a second", ours, "");
        bench.Tabulate(race.name, distance + "lead", ours / theirs, "×");
      }
    }
  }
}

}  // namespace easy::bench
