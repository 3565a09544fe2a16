// Simulated cameras and NVRs on streaming_stub's device link, each on a connection of its own.
#include "streaming_stub/host/Address.h"
#include "streaming_stub/host/Listener.h"
#include "streaming_stub/simulator/Fleet.h"
#include "tests/bench/harness/Bench.h"
#include "tests/bench/harness/HttpServer.h"
#include "tests/bench/harness/Usage.h"
#include "tests/bench/harness/Verdict.h"

namespace easy::bench {
namespace {

using namespace std::chrono_literals;

constexpr size_t kDevices = 15'000;
constexpr size_t kNvrs = kDevices / 10;
// Thirty times as often as real cameras beat.
constexpr Milliseconds kPacedInterval = 1s;

// The fleet, on a thread of its own.
class RunningFleet {
 public:
  explicit RunningFleet(uint16_t port)
      : fFleet(fThread, *stub::Resolve({"127.0.0.1", port}), {.cameras = kDevices - kNvrs, .nvrs = kNvrs}) {
    fThread.Start("fleet");
  }
  ~RunningFleet() { fThread.Stop(); }

  void With(const std::function<void(stub::Fleet&)>& work) {
    fThread.Invoke([&] { work(fFleet); });
  }

  // Takes the latencies that have gathered.
  stub::FleetStatistics Take() {
    stub::FleetStatistics taken;
    With([&](stub::Fleet& fleet) {
      taken = fleet.Statistics();
      fleet.Statistics().latencies.clear();
    });
    Require(taken.failures == 0, "{} connections failed: {}", taken.failures, taken.lastFailure);
    return taken;
  }

  void AwaitRegistrations(size_t count) {
    test::Await("the fleet to register", [&] { return Take().registrations == count; });
  }

 private:
  EventThread fThread;
  stub::Fleet fFleet;
};

void MeasureHeartbeats(Bench& bench, RunningFleet& devices, const std::string& name, Milliseconds interval) {
  devices.With([interval](stub::Fleet& fleet) { fleet.SetHeartbeat(interval); });
  std::this_thread::sleep_for(kPacedInterval);
  devices.Take();
  const TimePoint start = Now();
  std::this_thread::sleep_for(bench.Asked().Length(5s, 2s));
  std::vector<std::chrono::microseconds> latencies = devices.Take().latencies;
  const std::chrono::duration<double> length = Now() - start;
  Require(!latencies.empty(), "no heartbeat was answered");
  std::ranges::sort(latencies);
  bench.Observe(name + ": heartbeats", static_cast<double>(latencies.size()) / length.count(), "/s");
  bench.Observe(name + ": p99", latencies[latencies.size() * 99 / 100]);
}

// Every old connection's goodbye has been dealt with once Redis stays whole for a while.
void RequireWhole(test::RedisServer& redis) {
  const auto isWhole = [&] { return redis.Run({"KEYS", "Device:*"}).items.size() == kDevices; };
  Require(test::Eventually(isWhole) && test::Always(isWhole, 1s), "Redis has lost devices");
}

void PlayRound(Bench& bench) {
  test::RedisServer redis;
  HttpServer host(test::RedisYaml(redis.Url()));
  test::Await("the node's key", [&] { return !redis.Run({"KEYS", "EasyCMS:*"}).items.empty(); });
  const double emptyMegabytes = ResidentMegabytes(host.Process().Pid());

  TimePoint start = Now();
  RunningFleet devices(host.LinkPort());
  devices.AwaitRegistrations(kDevices);
  bench.Observe("all connect and register", Now() - start);
  RequireWhole(redis);

  start = Now();
  devices.With([](stub::Fleet& fleet) { fleet.ReconnectAll(); });
  devices.AwaitRegistrations(2 * kDevices);
  bench.Observe("all reconnect at once, none lost", Now() - start);
  RequireWhole(redis);

  MeasureHeartbeats(bench, devices, "each once a second", kPacedInterval);
  MeasureHeartbeats(bench, devices, "all flat out", 0ms);
  bench.Observe("memory a device, after all that",
                (ResidentMegabytes(host.Process().Pid()) - emptyMegabytes) * 1024 / kDevices, "KB", 8);
}

}  // namespace

void DeviceLink(Bench& bench) {
  stub::RaiseDescriptorLimit();
  if (std::cmp_less(sysconf(_SC_OPEN_MAX), kDevices + 500)) {
    throw Unavailable(fmt::format("needs {} descriptors; raise `ulimit -Hn`", kDevices + 500));
  }
  for (size_t round = 0; round < bench.Asked().Rounds(3, 1); ++round) PlayRound(bench);
}

}  // namespace easy::bench
