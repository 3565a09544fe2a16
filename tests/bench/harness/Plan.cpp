#include "tests/bench/harness/Plan.h"

#include <atomic>
#include <future>
#include <thread>
#include <utility>

namespace easy::bench {
namespace {

using Latencies = std::vector<std::chrono::nanoseconds>;

Latencies TakeTurns(const Plan& plan, TimePoint start, std::atomic<size_t>& next,
                    const std::function<void(size_t)>& operation) {
  Latencies latencies;
  for (TimePoint now = Now(); now < start + plan.limit;) {
    const size_t index = next++;
    if (index >= plan.End()) break;
    if (plan.perSecond != 0) {
      std::this_thread::sleep_until(plan.Due(start, index));
      now = Now();
    }
    operation(index);
    const TimePoint began = std::exchange(now, Now());
    latencies.push_back(now - began);
  }
  return latencies;
}

}  // namespace

Driver OnThreads(size_t threads, std::function<void(size_t)> operation) {
  return [threads, operation = std::move(operation)](const Plan& plan) {
    const TimePoint start = Now();
    std::atomic<size_t> next = plan.first;
    std::vector<std::future<Latencies>> callers(threads);
    for (auto& caller : callers) {
      caller = std::async(std::launch::async, [&] { return TakeTurns(plan, start, next, operation); });
    }
    Tally tally;
    for (auto& caller : callers) {
      const Latencies latencies = caller.get();
      tally.latencies.insert(tally.latencies.end(), latencies.begin(), latencies.end());
    }
    tally.operations = tally.latencies.size();
    return tally;
  };
}

}  // namespace easy::bench
