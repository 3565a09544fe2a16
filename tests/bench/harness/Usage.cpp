#include "tests/bench/harness/Usage.h"

#include <malloc.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "tests/bench/harness/Verdict.h"

namespace easy::bench {

Microseconds ReadClock(clockid_t clock) {
  timespec time{};
  Require(clock_gettime(clock, &time) == 0, "cannot read a CPU clock");
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

Microseconds CpuTime(pid_t process) {
  clockid_t clock = 0;
  Require(clock_getcpuclockid(process, &clock) == 0, "cannot read the CPU time of process {}", process);
  return ReadClock(clock);
}

double ResidentMegabytes(pid_t process) {
  std::ifstream pages(fmt::format("/proc/{}/statm", process));
  double resident = 0;
  Require(!(pages >> resident >> resident).fail(), "cannot read the memory of process {}", process);
  return resident * getpagesize() / (1024 * 1024);
}

double Descriptors(pid_t process) {
  return static_cast<double>(
      std::distance(std::filesystem::directory_iterator(fmt::format("/proc/{}/fd", process)), {}));
}

double HeapBytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

SlowLog::SlowLog(test::RedisServer& redis) : fRedis(redis) {
  redis.Run({"CONFIG", "SET", "slowlog-log-slower-than", "500"});
  redis.Run({"CONFIG", "SET", "slowlog-max-len", "1000000"});
  redis.Run({"SLOWLOG", "RESET"});
}

std::vector<Microseconds> SlowLog::Durations() const {
  std::vector<Microseconds> durations;
  for (const test::RedisReply& entry : fRedis.Run({"SLOWLOG", "GET", "1000000"}).items) {
    if (entry.items.at(3).items.at(0).text != "SLOWLOG") durations.emplace_back(entry.items[2].integer);
  }
  return durations;
}

Microseconds SlowLog::Slowest() const {
  const std::vector<Microseconds> durations = Durations();
  return durations.empty() ? Microseconds() : std::ranges::max(durations);
}

double SlowLog::OverLimit() const {
  return static_cast<double>(std::ranges::count_if(Durations(), [](auto took) { return took > kLimit; }));
}

}  // namespace easy::bench
