#pragma once

#include <unistd.h>

#include <optional>
#include <string>

#include "tests/bench/harness/Plan.h"
#include "tests/support/LoadedModule.h"
#include "tests/support/RedisServer.h"

namespace easy::bench {

// What a turn measured. Costs are for one operation.
struct Sample {
  double perSecond = 0;
  double redisCommands = 0;  // those inside scripts count too
  double redisMicroseconds = 0;
  double ownMicroseconds = 0;
  double p50Microseconds = 0;
  double p99Microseconds = 0;
  size_t operations = 0;
};

// Carries out a plan, and gives what it cost those servers and the process `worker`.
Sample Measure(const Driver& driver, const Plan& plan, const std::vector<test::RedisServer*>& servers,
               pid_t worker = getpid());

// One contender's part of one round. It has a new Redis to itself, and nothing of it outlives the turn.
class Turn {
 public:
  explicit Turn(Milliseconds length) : fLength(length) {}

  test::RedisServer& Redis() { return fRedis; }
  uint16_t Port() const { return fRedis.Port(); }
  // Gives the script's SHA.
  std::string LoadScript(std::string_view script);

  // The module on this Redis, with default settings but for `settings`, ready and tracking.
  test::LoadedModule& StartModule(const std::string& settings = "");

  // Own CPU is this process's, unless another does the work.
  void ChargeTo(pid_t process) { fWorker = process; }

  // Warms up, then measures flat out for the turn's length. Gives how many of `available` operations ran.
  size_t Race(const Driver& driver, size_t available);
  // Gives how many operations ran.
  size_t Measure(const Driver& driver, const Plan& plan);

  const Sample& Measured() const { return fSample.value(); }

 private:
  const Milliseconds fLength;
  test::RedisServer fRedis;
  std::optional<test::LoadedModule> fModule;
  pid_t fWorker = getpid();
  std::optional<Sample> fSample;
};

}  // namespace easy::bench
