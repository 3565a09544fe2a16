#pragma once

#include <chrono>
#include <cstdint>

namespace easy {

using Milliseconds = std::chrono::milliseconds;
using TimePoint = std::chrono::steady_clock::time_point;

// Deadlines and leases run on this clock, which no one can set.
inline TimePoint Now() { return std::chrono::steady_clock::now(); }

// Microseconds since 1970. It may jump, and machines disagree about it.
inline int64_t WallMicroseconds() {
  return std::chrono::duration_cast<std::chrono::microseconds>(
             std::chrono::system_clock::now().time_since_epoch())
      .count();
}

inline int64_t WallMilliseconds() { return WallMicroseconds() / 1000; }

// Rounded up, and at least 1: fit for a task's timer and for a TTL.
inline int64_t MillisecondsUntil(TimePoint when, TimePoint now = Now()) {
  return when > now ? std::chrono::ceil<Milliseconds>(when - now).count() : 1;
}

}  // namespace easy
