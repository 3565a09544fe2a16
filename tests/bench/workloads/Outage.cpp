// Redis is down for a minute, and the host calls on regardless: heartbeats, reconnects and lookups.
#include <atomic>

#include "tests/bench/fleet/Keys.h"
#include "tests/bench/harness/Bench.h"
#include "tests/bench/harness/Usage.h"
#include "tests/bench/harness/Verdict.h"

namespace easy::bench {
namespace {

constexpr size_t kDevices = 20'000;
constexpr size_t kPerSecond = 20'000;
// One lap of the fleet. By its end, the module has met every device and stream.
constexpr Milliseconds kSettling{2'000};
constexpr double kMegabyte = 1024 * 1024;

struct Memory {
  double heap = 0;
  double resident = 0;
};

// Of this whole process, in megabytes.
Memory MemoryInUse() { return {HeapBytes() / kMegabyte, ResidentMegabytes(getpid())}; }

// Calls at a steady pace, however many are open. It must outlive the module.
class Load {
 public:
  explicit Load(const Fleet& fleet) : fFleet(fleet) {}

  void Run(test::LoadedModule& module, Milliseconds length) {
    const Plan plan{.first = fSent, .count = kPerSecond * length.count() / 1000, .perSecond = kPerSecond};
    for (const TimePoint start = Now(); fSent < plan.End(); ++fSent) {
      std::this_thread::sleep_until(plan.Due(start, fSent));
      Send(module);
      fMostOpen = std::max(fMostOpen, fSent + 1 - fEnded);
    }
  }

  void RequireAllEnded() const {
    test::Await("every call to end", [this] { return fEnded == fSent; });
    Require(fWrong == 0, "{} of {} calls ended in a way that an outage does not explain", fWrong.load(),
            fSent);
  }

  size_t MostOpen() const { return fMostOpen; }

 private:
  // Every other call is a lookup. One device in ten comes with a new session each time.
  void Send(test::LoadedModule& module) {
    const size_t camera = fSent / 2 % fFleet.Size();
    const bool isLookup = fSent % 2 == 1;
    const bool reconnects = camera % 10 == 0;
    const auto done = [this, mayBeAnswered = !isLookup && !reconnects](const Easy_Outcome& outcome) {
      const bool refused = outcome.error == QTSS_NotConnected || outcome.error == Easy_OutcomeUnknown;
      if (!refused && !(mayBeAnswered && outcome.error == QTSS_NoErr)) ++fWrong;
      ++fEnded;
    };
    if (isLookup) return module.Dispatch(Easy_RedisGetAssociatedDarwin_Role, &fFleet.Lookup(camera), done);
    Easy_DeviceInfo_Params params = fFleet.Registration(camera);
    const std::string session = fmt::format("again-{:09}", fSent);
    if (reconnects) params.session = Text(session);
    module.Dispatch(Easy_RedisSetDevice_Role, &params, done);
  }

  const Fleet& fFleet;
  size_t fSent = 0;
  size_t fMostOpen = 0;
  std::atomic<size_t> fEnded = 0;
  std::atomic<size_t> fWrong = 0;
};

}  // namespace

void Outage(Bench& bench) {
  const Milliseconds length = bench.Asked().Length(std::chrono::seconds(60), std::chrono::seconds(15));
  const Fleet fleet(kDevices);
  Load load(fleet);
  Turn turn(length);
  WriteMediaServers(turn.Port(), fleet);
  test::LoadedModule& module = turn.StartModule();
  fleet.Register(module.Abi(), kDevices);

  const Memory before = MemoryInUse();
  turn.Redis().Kill();
  load.Run(module, kSettling);
  module.ForgetSuperseded();
  const Memory early = MemoryInUse();
  const int64_t earlyConnects = module.GetStatus().connects;
  load.Run(module, length);
  module.ForgetSuperseded();  // the host's record of them is not the module's memory
  const Memory late = MemoryInUse();
  const auto connects = static_cast<double>(module.GetStatus().connects - earlyConnects);
  load.RequireAllEnded();

  bench.Observe("resident before the outage", before.resident, "MB");
  bench.Observe("resident 2 s into it", early.resident, "MB");
  bench.Observe("resident at its end", late.resident, "MB");
  bench.Observe("growth of the heap from 2 s to the end", late.heap - early.heap, "MB");
  bench.Observe("most calls open at once", static_cast<double>(load.MostOpen()), "calls");
  bench.Observe("attempts to connect, of all links", connects / std::chrono::duration<double>(length).count(),
                "/s");

  turn.Redis().Start();
  AwaitDevices(turn.Redis(), fleet, kDevices);
  RequireWholeDevices(turn.Redis(), kDevices);
}

}  // namespace easy::bench
