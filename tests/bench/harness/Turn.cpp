#include "tests/bench/harness/Turn.h"

#include <algorithm>

#include "tests/bench/harness/Usage.h"
#include "tests/bench/harness/Verdict.h"

namespace easy::bench {
namespace {

double Percentile(std::vector<std::chrono::nanoseconds>& latencies, size_t percent) {
  const auto nth = latencies.begin() + static_cast<ptrdiff_t>(latencies.size() * percent / 100);
  std::ranges::nth_element(latencies, nth);
  return Microseconds(*nth).count();
}

}  // namespace

Sample Measure(const Driver& driver, const Plan& plan, const std::vector<test::RedisServer*>& servers,
               pid_t worker) {
  double commands = 0;
  Microseconds redis{};
  for (test::RedisServer* server : servers) {
    commands -= server->InfoNumber("total_commands_processed") + 1;  // the INFO itself
    redis -= CpuTime(server->Pid());
  }
  const Microseconds ownBefore = CpuTime(worker);
  const TimePoint start = Now();
  Tally tally = driver(plan);
  const std::chrono::duration<double> elapsed = Now() - start;
  const Microseconds own = CpuTime(worker) - ownBefore;
  for (test::RedisServer* server : servers) {
    redis += CpuTime(server->Pid());
    commands += server->InfoNumber("total_commands_processed");
  }

  Require(!tally.latencies.empty(), "too few operations ran to be timed; lengthen the turn with --seconds");
  const auto operations = static_cast<double>(tally.operations);
  return {.perSecond = operations / elapsed.count(),
          .redisCommands = commands / operations,
          .redisMicroseconds = redis.count() / operations,
          .ownMicroseconds = own.count() / operations,
          .p50Microseconds = Percentile(tally.latencies, 50),
          .p99Microseconds = Percentile(tally.latencies, 99),
          .operations = tally.operations};
}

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
  fSample = bench::Measure(driver, plan, {&fRedis}, fWorker);
  return fSample->operations;
}

}  // namespace easy::bench
