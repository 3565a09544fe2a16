// What a call costs, what a camera takes and what stalls, as one node's fleet grows to a million.
#include <fmt/format.h>

#include "os/Text.h"
#include "tests/bench/fleet/Keys.h"
#include "tests/bench/fleet/LiveStreams.h"
#include "tests/bench/harness/Bench.h"
#include "tests/bench/harness/Markdown.h"
#include "tests/bench/harness/StallProbe.h"
#include "tests/bench/harness/Verdict.h"

namespace easy::bench {
namespace {

using namespace std::chrono_literals;

constexpr size_t kSizes[] = {10'000, 100'000, 1'000'000};
constexpr size_t kRounds = 5;
constexpr size_t kTimedRegistrations = 1'000;  // in each round
constexpr double kMostGrowth = 1.5;
constexpr double kMostBytes = 400;

// A Fleet's cameras, in no order of serial. Each is made just before its call, as a host would have just
// read it: a million that were made ahead would charge the module for our misses of the CPU's cache.
// One thread at a time.
class Cameras {
 public:
  explicit Cameras(size_t size) : fSize(size) {}

  size_t Size() const { return fSize; }

  Calls Register() {
    return {Easy_RedisSetDevice_Role, [this](size_t i) { return Name(i % fSize), &fRegistration; }};
  }
  Calls Beat() {
    return {Easy_RedisSetDevice_Role, [this](size_t i) { return Scatter(i), &fRegistration; }};
  }
  Calls Get() {
    return {Easy_RedisGetDevice_Role, [this](size_t i) { return Scatter(i), &fSerialOnly; },
            [this](size_t i, const void* result) {
              const std::string_view session = View(static_cast<const Easy_Device*>(result)->session);
              return ParseInteger(session.substr(session.size() - kDigits)) ==
                     Digits(LiveStreams::Scatter(i) % fSize);
            }};
  }
  Calls List() {
    return {Easy_RedisListDevices_Role, [this](size_t i) { return Scatter(i), &fPage; },
            [](size_t, const void* result) {
              const auto& page = *static_cast<const Easy_ListDevices_Result*>(result);
              return page.devices.count == kPage || page.next_cursor.size == 0;
            }};
  }
  Calls Place() {
    return {Easy_RedisGetAssociatedDarwin_Role, [this](size_t i) { return Scatter(i), &fLookup; },
            [](size_t, const void* result) {
              const auto& route = *static_cast<const QTSS_GetAssociatedDarwin_Result*>(result);
              return !route.is_on && route.node.size > 0;
            }};
  }

 private:
  static constexpr size_t kDigits = 9;
  static constexpr size_t kPage = 100;

  static int64_t Digits(size_t camera) {
    return static_cast<int64_t>(100'000'000 + camera * 2'654'435'761 % 900'000'000);
  }

  void Scatter(size_t operation) { Name(LiveStreams::Scatter(operation) % fSize); }
  void Name(size_t camera) {
    const fmt::format_int digits(Digits(camera));
    for (std::string* text : {&fSerial, &fSession})
      std::copy_n(digits.data(), kDigits, text->end() - kDigits);
  }
  Easy_DeviceInfo_Params Renamed(Easy_DeviceInfo_Params params) const {
    params.serial = Text(fSerial);
    params.session = Text(fSession);
    return params;
  }

  const size_t fSize;
  const Fleet fModel{1};
  std::string fSerial = fModel[0].serial;
  std::string fSession = fModel[0].session;
  const Easy_DeviceInfo_Params fRegistration = Renamed(fModel.Registration(0));
  const Easy_Serial_Params fSerialOnly{sizeof fSerialOnly, Text(fSerial)};
  const Easy_ListDevices_Params fPage{sizeof fPage, Text(fSerial), kPage};
  const QTSS_GetAssociatedDarwin_Params fLookup{sizeof fLookup, Text(fSerial), 1};
};

// One size's column of the table.
struct Column {
  void Note(const std::string& row, double value, const std::string& unit, double limit = 0) const {
    bench.Tabulate(row, heading, value, unit, limit);
  }
  void Note(const std::string& row, Microseconds time, Milliseconds limit = {}) const {
    Note(row, time / 1ms, "ms", static_cast<double>(limit.count()));
  }

  Bench& bench;
  std::string heading;
};

// By call: its CPU and Redis's together, in the smallest fleet.
using FirstCosts = std::map<std::string, double>;

// Gives how long the fleet took to register.
std::chrono::seconds MeasureCalls(const Column& column, Cameras& cameras, FirstCosts& firstCosts) {
  Turn turn({});
  const Fleet servers(1);
  WriteMediaServers(turn.Port(), servers);
  // On a busy machine, the usual timeout would cut pages short.
  test::LoadedModule module(test::RedisYaml(turn.Redis().Url(), "timeout: 10s") + "device_ttl: 10m\n");
  test::Await("the module to track keys", [&] { return module.GetStatus().tracking; });
  AwaitMediaServers(module, servers);
  const auto time = [&](const std::string& name, const Calls& calls, size_t first, size_t count) {
    std::vector<double> costs;
    for (size_t round = 0; round < kRounds; ++round) {
      turn.Measure(Dispatching(module.Abi(), calls), {.first = first + round * count, .count = count});
      const Sample& cost = turn.Measured();
      column.Note(name + ": own CPU", cost.ownMicroseconds, "µs");
      column.Note(name + ": Redis's CPU", cost.redisMicroseconds, "µs");
      costs.push_back(cost.ownMicroseconds + cost.redisMicroseconds);
    }
    if (cameras.Size() == kSizes[0]) firstCosts[name] = Median(costs);
    if (firstCosts.contains(name))
      column.Note(name + ": growth of both", Median(costs) / firstCosts[name], "×", kMostGrowth);
  };
  // What the first cameras take is mostly the pool's buffers.
  const Driver registering = Dispatching(module.Abi(), cameras.Register());
  const size_t first = registering({.count = 2'000}).operations;
  const double heap = HeapBytes();
  const double redis = turn.Redis().InfoNumber("used_memory");
  const size_t untimed = cameras.Size() - kRounds * kTimedRegistrations;
  const TimePoint start = Now();
  registering({.first = first, .count = untimed - first, .limit = 5min});
  time("Register", cameras.Register(), untimed, kTimedRegistrations);
  const auto took = std::chrono::ceil<std::chrono::seconds>(Now() - start);
  const auto added = static_cast<double>(cameras.Size() - first);
  const double ownBytes = (HeapBytes() - heap) / added;
  const double redisBytes = (turn.Redis().InfoNumber("used_memory") - redis) / added;
  Require(std::cmp_equal(module.GetStatus().devices, cameras.Size()), "the module lacks devices");

  time("Heartbeat from memory", cameras.Beat(), 0, 100'000);
  time("`GetDevice`", cameras.Get(), 0, 10'000);
  time("`ListDevices`, 100", cameras.List(), 0, 100);
  time("Placement", cameras.Place(), 0, 2'000);
  column.Note("The module's heap, a camera", ownBytes, "B", kMostBytes);
  column.Note("Redis's memory, a camera", redisBytes, "B");
  return took;
}

// The TTL is cut, so that renewals come soon, and the fleet beats five times in each.
void MeasureLife(const Column& column, Cameras& cameras, std::chrono::seconds ttl) {
  const size_t size = cameras.Size();
  Turn turn({});
  test::RedisServer& redis = turn.Redis();
  test::LoadedModule& module = turn.StartModule(fmt::format("device_ttl: {}s\n", ttl.count()));
  std::optional<StallProbe> probe(module);
  const auto watch = [&](const std::string& phase, const std::function<void()>& run) {
    const SlowLog log(redis);
    const TimePoint start = Now();
    run();
    if (phase != "Renewals") column.Note(phase + ": takes", Now() - start);
    column.Note(phase + ": Redis's slowest command", log.Slowest(), SlowLog::kLimit);
    if (probe) column.Note(phase + ": longest stall", probe->Take());
  };
  const Driver beat = Dispatching(module.Abi(), cameras.Register());
  const auto beatFor = [&](size_t laps) {
    beat({.count = laps * size, .limit = 5min, .perSecond = size * 5 / ttl.count()});
  };
  const auto keys = [&] { return static_cast<size_t>(redis.Run({"DBSIZE"}).integer); };

  watch("Registering all", [&] { beat({.count = size, .limit = 5min}); });
  watch("Renewals", [&] { beatFor(5); });
  const double lapsed = redis.InfoNumber("expired_keys");
  Require(lapsed == 0, "{} records expired between heartbeats", lapsed);
  redis.Run({"FLUSHALL", "ASYNC"});
  watch("Recovery after a flush", [&] {
    Require(test::Eventually([&] { return keys() > size; }, ttl), "only {} keys came back", keys());
  });
  probe.reset();
  watch("Shutdown", [&] { module.Shutdown(); });
  test::LoadedModule other(test::RedisYaml(redis.Url()));
  other.AwaitReady();
  const auto page = other.ListDevices();
  Require(page.Ok() && page->devices.empty(), "devices are listed after their node's shutdown");
}

}  // namespace

void Scale(Bench& bench) {
  FirstCosts firstCosts;
  for (const size_t size : kSizes) {
    if (!bench.Asked().Includes(std::to_string(size)) || (bench.Asked().quick && size > 100'000)) continue;
    const Column column{bench, Rounded(static_cast<double>(size))};
    Cameras cameras(size);
    const std::chrono::seconds registering = MeasureCalls(column, cameras, firstCosts);
    MeasureLife(column, cameras, 3s + 3 * registering);
  }
}

}  // namespace easy::bench
