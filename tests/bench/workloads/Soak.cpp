// A streaming_stub under churn and viewers, with a fault each minute. It must heal, and must not grow.
#include <csignal>

#include "streaming_stub/host/Listener.h"
#include "tests/bench/fleet/MockNode.h"
#include "tests/bench/harness/Bench.h"
#include "tests/bench/harness/Usage.h"
#include "tests/bench/harness/Verdict.h"

namespace easy::bench {
namespace {

using namespace std::chrono_literals;

constexpr size_t kCameras = 1'800;
constexpr size_t kNvrs = 200;
constexpr size_t kVisitsPerSecond = 20;
constexpr std::chrono::seconds kTtl = 20s;
constexpr std::chrono::seconds kFaultLength = 5s;
// From the start of a fault. After that, no visit may fail.
constexpr std::chrono::seconds kHealing = 20s;

constexpr std::string_view kCountImmortals = R"lua(
local count = 0
for _, key in ipairs(redis.call('KEYS', '*')) do
  if redis.call('PTTL', key) == -1 then count = count + 1 end
end
return count)lua";

struct Platform {
  Platform() { Connect(); }

  void Connect() {
    devices.emplace(server.Simulator({"--cameras", std::to_string(kCameras), "--nvrs", std::to_string(kNvrs),
                                      "--heartbeat", "5s", "--churn", "20"}));
  }

  test::RedisServer redis;
  MockNode node;
  HttpServer server{
      test::RedisYaml(redis.Url()) + fmt::format("device_ttl: {0}s\nstream_ttl: {0}s\n", kTtl.count()),
      node.Settings()};
  std::optional<test::ChildProcess> devices;
};

struct Fault {
  const char* name;
  void (*begin)(Platform&);
  void (*end)(Platform&) = [](Platform&) {};
};

constexpr Fault kFaults[] = {
    {"Redis crashes", [](Platform& p) { p.redis.Kill(); }, [](Platform& p) { p.redis.Start(); }},
    {"Redis freezes", [](Platform& p) { p.redis.Freeze(); }, [](Platform& p) { p.redis.Thaw(); }},
    {"every device drops out", [](Platform& p) { p.devices.reset(); }, [](Platform& p) { p.Connect(); }},
    {"Redis is flushed", [](Platform& p) { p.redis.Run({"FLUSHALL"}); }},
    {"the media node dies", [](Platform& p) { p.node.SetDown(true); },
     [](Platform& p) { p.node.SetDown(false); }},
    {"Redis cuts every connection",
     [](Platform& p) {
       p.redis.Run({"CLIENT", "KILL", "USER", "default"});
     }},
    {"the settings are reloaded", [](Platform& p) { p.server.Process().Signal(SIGHUP); }},
};

// A viewer and a device that are never seen again, so that whatever is kept for them shows as growth.
// Every other device says goodbye.
void Visit(const HttpServer& server, size_t number) {
  const Viewer viewer(server, number, number % MockNode::kCameras);
  number % 2 == 0 ? viewer.OpenRtsp() : viewer.OpenHls();
  const Reply verdict = Exchange(server.Port(), viewer.Question(number % 2 == 0 ? "rtsp" : "hls"));
  Require(verdict.status == 200, "the node was told to refuse a viewer");
  const std::string device = fmt::format(R"({{"serial":"visitor{}","session":"only"}})", number);
  server.Call("SetDevice", device);
  if (number % 2 == 0) server.Call("DelDevice", device);
  const auto obeys = [&server](size_t camera) {
    const std::string command =
        fmt::format(R"({{"serial":"cam{}","channel":1,"command":"STOP"}})", 1 + camera % kCameras);
    return Exchange(server.Port(), HttpServer::Post("ControlPTZ", command)).status == 200;
  };
  // Churn can take one camera away under its command.
  Require(obeys(number) || obeys(number + 1), "two cameras in a row took no command");
}

// Gives how many visits failed. One that is overdue is left out.
double VisitFor(Milliseconds length, const HttpServer& server, size_t& number, bool mayFail) {
  double failures = 0;
  for (TimePoint due = Now(), end = due + length; due < end;
       due = std::max<TimePoint>(due + 1000ms / kVisitsPerSecond, Now())) {
    std::this_thread::sleep_until(due);
    try {
      Visit(server, ++number);
    } catch (const std::runtime_error&) {
      if (!mayFail) throw;
      ++failures;
    }
  }
  return failures;
}

void RequireRightAtLast(Platform& platform) {
  const auto keys = [&](const char* pattern) { return platform.redis.Run({"KEYS", pattern}).items.size(); };
  std::this_thread::sleep_for(kTtl);
  test::Await("the visitors to expire", [&] { return keys("Device:visitor*") + keys("Watching:*") == 0; });
  test::Await("every device's record", [&] { return keys("Device:*") == kCameras + kNvrs; });
  test::Await("an index of just those devices", [&] {
    const test::Words indexes = platform.redis.Run({"KEYS", "Devices:*"}).Texts();
    // The empty member is the index's fence.
    return indexes.size() == 1 &&
           platform.redis.Run({"ZLEXCOUNT", indexes[0], "(", "+"}).integer == kCameras + kNvrs;
  });
  Require(keys("Live:*") == MockNode::kLive, "Redis has {} live streams", keys("Live:*"));
  const int64_t immortals = platform.redis.Run({"EVAL", std::string(kCountImmortals), "0"}).integer;
  Require(immortals == 0, "{} keys have no TTL", immortals);
  platform.server.Process().Signal(SIGTERM);
  Require(platform.server.Process().Wait() == 0, "the server did not stop cleanly");
  Require(keys("Device:*") == 0, "the server left {} devices online", keys("Device:*"));
}

}  // namespace

void Soak(Bench& bench) {
  stub::RaiseDescriptorLimit();
  Platform platform;
  const pid_t server = platform.server.Process().Pid();
  size_t visits = 0;
  std::vector<double> resident;
  std::vector<double> descriptors;
  VisitFor(kFaultLength, platform.server, visits, true);
  for (size_t minute = 0; minute < bench.Asked().minutes; ++minute) {
    const Fault& fault = kFaults[minute % std::size(kFaults)];
    fault.begin(platform);
    double failures = VisitFor(kFaultLength, platform.server, visits, true);
    fault.end(platform);
    failures += VisitFor(kHealing - kFaultLength, platform.server, visits, true);
    failures += VisitFor(1min - kHealing, platform.server, visits, false);
    const std::string row = fmt::format("minute {}: {}", minute + 1, fault.name);
    bench.Tabulate(row, "Failed visits", failures, "");
    bench.Tabulate(row, "Resident", resident.emplace_back(ResidentMegabytes(server)), "MB");
    bench.Tabulate(row, "Descriptors beyond the devices'",
                   descriptors.emplace_back(Descriptors(server) - kCameras - kNvrs), "");
    bench.Tabulate(row, "Redis", platform.redis.InfoNumber("used_memory") / (1024 * 1024), "MB");
    fmt::print("  {}: {:.1f} MB\n", row, resident.back());
  }
  const auto growth = [](const std::vector<double>& samples) {
    return samples.back() - samples[samples.size() / 2];
  };
  bench.Observe("growth of resident memory in the second half", growth(resident), "MB", 1);
  bench.Observe("growth of descriptors in the second half", growth(descriptors), "", 8);
  RequireRightAtLast(platform);
}

}  // namespace easy::bench
