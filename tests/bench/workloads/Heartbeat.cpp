// A fleet repeats its heartbeat every TTL/5, at a steady pace. The TTL is 2 s in place of 150 s.
#include "tests/bench/baselines/BoostRedis.h"
#include "tests/bench/baselines/ClassicPool.h"
#include "tests/bench/fleet/Keys.h"

namespace easy::bench {
namespace {

constexpr size_t kDevices = 4'000;
constexpr size_t kPerSecond = 10'000;
constexpr std::string_view kShortTtl = "2";

// In laps of the fleet. The module writes on some laps only, so its turn takes in whole cycles of them.
// Every lap costs a baseline the same.
struct Laps {
  size_t warming;
  size_t measured;
};
constexpr Laps kModuleLaps{3, 12};
constexpr Laps kBaselineLaps{1, 2};

void Beat(Turn& turn, const Driver& driver, Laps laps) {
  const Plan warming{.count = laps.warming * kDevices, .perSecond = kPerSecond};
  driver(warming);
  turn.Measure(driver, {.first = warming.End(), .count = laps.measured * kDevices, .perSecond = kPerSecond});
  RequireWholeDevices(turn.Redis(), kDevices);
}

Exchanges HsetAndExpire(const Fleet& fleet) {
  const auto write = [&fleet](size_t i, BoostRequest& request) {
    request.Push({"HSET", fleet[i].deviceKey, "DeviceType", kDeviceType, "Type", kAppType, "Channel", "1",
                  "EasyCMS", kControlNode});
    request.Push({"EXPIRE", fleet[i].deviceKey, kShortTtl});
  };
  return {write, [](size_t, auto replies) { return replies.size() == 2 && replies[1] == "1"; }};
}

}  // namespace

void Heartbeat(Bench& bench) {
  const Fleet fleet(kDevices);
  const auto module = [&](Turn& turn) {
    const Easy_Module& abi = turn.StartModule(fmt::format("device_ttl: {}s\n", kShortTtl)).Abi();
    Beat(turn, Dispatching(abi, fleet.SetDeviceCalls()), kModuleLaps);
    // A write that was saved by letting a record lapse would be no saving.
    const double lapsed = turn.Redis().InfoNumber("expired_keys");
    Require(lapsed == 0, "{} records expired between heartbeats", lapsed);
  };
  const auto classic = [&](Turn& turn, ClassicPool& pool) {
    const auto beat = [&](size_t i) { pool.SetDevice(fleet[i], kShortTtl); };
    Beat(turn, OnThreads(ClassicPool::kThreads, beat), kBaselineLaps);
  };
  const auto boost = [&](Turn& turn) {
    Beat(turn, OnBoostRedis(turn.Port(), HsetAndExpire(fleet)), kBaselineLaps);
  };
  Contest contest = AgainstClassic(module, classic, 15);
  contest.contenders.push_back({kBoostRedis, boost, 3});
  contest.byRedisCpu = true;
  contest.quickRounds = 1;
  bench.Compare(contest);
}

}  // namespace easy::bench
