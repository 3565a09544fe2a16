#include "tests/bench/harness/Calls.h"

#include <array>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "EasyViews.h"
#include "tests/bench/harness/Verdict.h"

namespace easy::bench {
namespace {

bool IsRight(const Calls& calls, size_t index, const Easy_Outcome& outcome) {
  return outcome.error == QTSS_NoErr && (!calls.isRight || calls.isRight(index, outcome.result));
}

std::string Fault(size_t index, const Easy_Outcome& outcome) {
  if (outcome.error == QTSS_NoErr) return fmt::format("call {} got a wrong answer", index);
  return fmt::format("call {} failed with {}: {}", index, outcome.error, View(outcome.message));
}

// The open calls of one run. A call that memory answers takes no lock and, unless sampled, no clock.
class Window {
 public:
  Window(const Easy_Module& module, const Calls& calls) : fModule(module), fCalls(calls) {
    for (Slot& slot : fSlots) {
      slot.window = this;
      fFree.push_back(&slot);
    }
  }

  Tally Run(const Plan& plan) {
    const TimePoint start = Now();
    size_t index = plan.first;
    for (; index < plan.End(); ++index) {
      if (plan.perSecond != 0) std::this_thread::sleep_until(plan.Due(start, index));
      if (fFree.empty()) Collect(1);
      Slot& slot = *fFree.back();
      slot.index = index;
      slot.began = (index - plan.first) % kSampleEvery == 0 ? Now() : TimePoint();
      if (slot.began > start + plan.limit) break;
      fFree.pop_back();
      fModule.dispatch(fModule.instance, fCalls.role, fCalls.params(index), &Complete, &slot);
    }
    Collect(kInFlight - fFree.size());
    Require(fFault.empty(), "{}", fFault);
    return {index - plan.first, std::move(fLatencies)};
  }

 private:
  struct Slot {
    Window* window = nullptr;
    size_t index = 0;
    TimePoint began;  // zero unless sampled
    TimePoint ended;
  };

  static void Complete(void* context, const Easy_Outcome* outcome) {
    Slot& slot = *static_cast<Slot*>(context);
    slot.window->Finish(slot, *outcome);
  }

  void Finish(Slot& slot, const Easy_Outcome& outcome) {
    if (slot.began != TimePoint()) slot.ended = Now();
    const bool right = IsRight(fCalls, slot.index, outcome);
    if (right && std::this_thread::get_id() == fHostThread) return Free(slot);
    const std::scoped_lock lock(fMutex);
    if (!right && fFault.empty()) fFault = Fault(slot.index, outcome);
    fFinished.push_back(&slot);
    if (fFinished.size() == fAwaited) fWake.notify_one();
  }

  // Waits until the module's thread has finished `count` calls, and frees all that it has.
  void Collect(size_t count) {
    std::unique_lock lock(fMutex);
    fAwaited = count;
    fWake.wait(lock, [&] { return fFinished.size() >= count; });
    for (Slot* slot : fFinished) Free(*slot);
    fFinished.clear();
  }

  void Free(Slot& slot) {
    if (slot.began != TimePoint()) fLatencies.push_back(slot.ended - slot.began);
    fFree.push_back(&slot);
  }

  const Easy_Module& fModule;
  const Calls& fCalls;
  const std::thread::id fHostThread = std::this_thread::get_id();
  std::array<Slot, kInFlight> fSlots;
  std::vector<Slot*> fFree;
  std::vector<std::chrono::nanoseconds> fLatencies;

  std::mutex fMutex;  // guards what follows
  std::condition_variable fWake;
  std::vector<Slot*> fFinished;
  size_t fAwaited = 0;
  std::string fFault;
};

struct BlockingCall {
  const Calls& calls;
  size_t index;
  std::string fault;

  static void Complete(void* context, const Easy_Outcome* outcome) {
    BlockingCall& call = *static_cast<BlockingCall*>(context);
    if (!IsRight(call.calls, call.index, *outcome)) call.fault = Fault(call.index, *outcome);
  }
};

}  // namespace

Driver Dispatching(const Easy_Module& module, Calls calls) {
  return [module, calls = std::move(calls)](const Plan& plan) { return Window(module, calls).Run(plan); };
}

Driver Blocking(const Easy_Module& module, size_t threads, Calls calls) {
  return OnThreads(threads, [module, calls = std::move(calls)](size_t index) {
    BlockingCall call{calls, index, {}};
    const QTSS_Error error =
        module.call(module.instance, calls.role, calls.params(index), &BlockingCall::Complete, &call);
    Require(error == QTSS_NoErr && call.fault.empty(), "{}", call.fault);
  });
}

}  // namespace easy::bench
