#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "os/Clock.h"

namespace easy::bench {

// How many operations an asynchronous client keeps open.
inline constexpr size_t kInFlight = 256;
// Such a client times one operation in this many. A prime, so as not to keep step with any batch.
inline constexpr size_t kSampleEvery = 61;

// What a driver is to do: the operations numbered from `first`, until `count` or `limit` is reached.
struct Plan {
  size_t first = 0;
  size_t count = 0;
  Milliseconds limit{60'000};
  size_t perSecond = 0;  // 0 is flat out

  size_t End() const { return first + count; }
  // When a paced operation may begin. They go in ticks of 10 ms, which lets a client pipeline them.
  TimePoint Due(TimePoint start, size_t operation) const {
    return start + Milliseconds(10 * ((operation - first) * 100 / perSecond));
  }
};

// What a driver did. The operations are the first ones of its plan, with no gaps.
struct Tally {
  size_t operations = 0;
  std::vector<std::chrono::nanoseconds> latencies;
};

// Carries out a plan and checks every answer. It throws after a wrong one.
using Driver = std::function<Tally(const Plan&)>;

// Blocking callers. `operation` throws when its answer is wrong.
Driver OnThreads(size_t threads, std::function<void(size_t)> operation);

}  // namespace easy::bench
