#include "tests/bench/harness/Turn.h"

#include <algorithm>
#include <ctime>

#include "tests/bench/harness/Verdict.h"

namespace easy::bench {
namespace {

using Microseconds = std::chrono::duration<double, std::micro>;

// User and system time of all the process's threads.
Microseconds CpuTime(pid_t process) {
  clockid_t clock = 0;
  timespec time{};
  Require(clock_getcpuclockid(process, &clock) == 0 && clock_gettime(clock, &time) == 0,
          "cannot read the CPU time of process {}", process);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

double Percentile(std::vector<std::chrono::nanoseconds>& latencies, size_t percent) {
  const auto nth = latencies.begin() + static_cast<ptrdiff_t>(latencies.size() * percent / 100);
  std::ranges::nth_element(latencies, nth);
  return Microseconds(*nth).count();
}

}  // namespace

std::string Turn::LoadScript(std::string_view script) {
  return fRedis.Run({"SCRIPT", "LOAD", std::string(script)}).text;
}

test::LoadedModule& Turn::StartModule(const std::string& settings) {
  fModule.emplace(test::RedisYaml(fRedis.Url()) + settings);
  fModule->AwaitReady();
  test::Await("the module to track keys", [this] { return fModule->GetStatus().tracking; });
  return *fModule;
}

size_t Turn::Race(const Driver& driver, size_t available) {
  const size_t warm = driver({.count = available / 10, .limit = fLength / 5}).operations;
  return warm + Measure(driver, {.first = warm, .count = available - warm, .limit = fLength});
}

size_t Turn::Measure(const Driver& driver, const Plan& plan) {
  const double commandsBefore = fRedis.InfoNumber("total_commands_processed") + 1;  // the INFO itself
  const Microseconds redisBefore = CpuTime(fRedis.Pid());
  const Microseconds ownBefore = CpuTime(fWorker);
  const TimePoint start = Now();
  Tally tally = driver(plan);
  const std::chrono::duration<double> elapsed = Now() - start;
  const Microseconds own = CpuTime(fWorker) - ownBefore;
  const Microseconds redis = CpuTime(fRedis.Pid()) - redisBefore;
  const double commands = fRedis.InfoNumber("total_commands_processed") - commandsBefore;

  Require(!tally.latencies.empty(), "too few operations ran to be timed; lengthen the turn with --seconds");
  const auto operations = static_cast<double>(tally.operations);
  fSample = {.perSecond = operations / elapsed.count(),
             .redisCommands = commands / operations,
             .redisMicroseconds = redis.count() / operations,
             .ownMicroseconds = own.count() / operations,
             .p50Microseconds = Percentile(tally.latencies, 50),
             .p99Microseconds = Percentile(tally.latencies, 99)};
  return tally.operations;
}

}  // namespace easy::bench
