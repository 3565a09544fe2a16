// What processes and Redis servers have used.
#pragma once

#include <sys/types.h>

#include <ctime>

#include "os/Clock.h"
#include "tests/support/RedisServer.h"

namespace easy::bench {

using Microseconds = std::chrono::duration<double, std::micro>;

Microseconds ReadClock(clockid_t clock);
// User and system time of all the process's threads.
Microseconds CpuTime(pid_t process);

double ResidentMegabytes(pid_t process);
double Descriptors(pid_t process);
// What this process has allocated, and not freed.
double HeapBytes();

// The commands that a Redis has taken over 0.5 ms for, by its wall clock, since this was made.
class SlowLog {
 public:
  static constexpr Milliseconds kLimit{10};

  explicit SlowLog(test::RedisServer& redis);

  Microseconds Slowest() const;
  double OverLimit() const;

 private:
  std::vector<Microseconds> Durations() const;

  test::RedisServer& fRedis;
};

}  // namespace easy::bench
