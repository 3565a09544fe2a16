// A tenth of a large fleet goes silent at once, while heartbeats and listings go on.
#include <future>

#include "tests/bench/fleet/Fleet.h"
#include "tests/bench/harness/Bench.h"
#include "tests/bench/harness/Usage.h"
#include "tests/bench/harness/Verdict.h"

namespace easy::bench {
namespace {

using namespace std::chrono_literals;

constexpr size_t kDevices = 200'000;
constexpr size_t kSilent = kDevices / 10;
constexpr size_t kSurvivors = kDevices - kSilent;
constexpr std::chrono::seconds kTtl = 20s;
constexpr size_t kLaps = 6;  // five are a TTL

// Every tenth camera goes silent, so that each page of a listing has some of them.
size_t Silent(size_t operation) { return operation * 10 + 9; }
size_t Survivor(size_t operation) { return operation % kSurvivors * 10 / 9; }

Driver SetDevices(test::LoadedModule& module, const Fleet& fleet, size_t (*camera)(size_t)) {
  const auto params = [&fleet, camera](size_t i) { return &fleet.Registration(camera(i)); };
  return Dispatching(module.Abi(), {Easy_RedisSetDevice_Role, params});
}

// Goes through every page, which between them must have each survivor. Gives how many others they had.
size_t ListAll(test::LoadedModule& module, const Fleet& fleet) {
  size_t listed = 0;
  size_t survivors = 0;
  std::string cursor;
  do {
    const test::Answer<test::DevicePage> page = module.ListDevices(cursor, 1000);
    Require(page.Ok(), "ListDevices failed: {}", page.message);
    for (const test::Device& device : page->devices) {
      if (device.serial == fleet[Survivor(survivors)].serial) ++survivors;
    }
    listed += page->devices.size();
    cursor = page->nextCursor;
  } while (!cursor.empty());
  Require(survivors == kSurvivors, "a listing lacks {}", fleet[Survivor(survivors)].serial);
  return listed - survivors;
}

}  // namespace

void Expiry(Bench& bench) {
  const Fleet fleet(kDevices);
  Turn turn({});
  test::LoadedModule& module = turn.StartModule(fmt::format("device_ttl: {}s\n", kTtl.count()));
  const Driver beat = SetDevices(module, fleet, Survivor);
  beat({.count = kSurvivors});
  SetDevices(module, fleet, Silent)({.count = kSilent});
  const SlowLog log(turn.Redis());

  const Plan plan{.count = kLaps * kSurvivors, .perSecond = kSurvivors * 5 / kTtl.count()};
  std::future<Tally> beating = std::async(std::launch::async, beat, plan);
  const size_t atFirst = ListAll(module, fleet);
  while (beating.wait_for(0s) != std::future_status::ready) ListAll(module, fleet);
  beating.get();
  const size_t atLast = ListAll(module, fleet);

  bench.Observe("slowest command in SLOWLOG", log.Slowest(), SlowLog::kLimit);
  bench.Observe("commands over 10 ms", log.OverLimit(), "");
  Require(atFirst == kSilent, "only {} of {} silent devices were listed within their TTL", atFirst, kSilent);
  Require(atLast == 0, "{} silent devices are listed after their TTL", atLast);
}

}  // namespace easy::bench
