#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/bench/harness/Options.h"
#include "tests/bench/harness/Report.h"
#include "tests/bench/harness/Turn.h"

namespace easy::bench {

inline constexpr const char* kModule = "module";

struct Contender {
  std::string name;
  std::function<void(Turn&)> play;  // sets up, measures once, and throws if anything is wrong
  double target = 0;                // of a baseline: the ratio that the module aims for, if any
};

struct Contest {
  std::vector<Contender> contenders;  // the module, then its baselines
  bool byRedisCpu = false;            // what the ratios compare, in place of the rate
  size_t rounds = 9;
  size_t quickRounds = 3;
};

// What a workload is given: its options, and the two ways to publish a result.
class Bench {
 public:
  Bench(const Options& options, WorkloadReport& report) : fOptions(options), fReport(report) {}

  const Options& Asked() const { return fOptions; }

  // Gives each contender one turn a round, in rotating order, and reports the medians.
  void Compare(const Contest& contest);

  // Reports a figure that has no baseline. Each round may add a value under the same name.
  void Observe(const std::string& name, double value, const std::string& unit, double limit = 0) {
    Tabulate(name, "", value, unit, limit);
  }
  void Observe(const std::string& name, std::chrono::duration<double, std::milli> time,
               Milliseconds limit = {}) {
    Observe(name, time.count(), "ms", static_cast<double>(limit.count()));
  }
  // The same for a cell of a table. Rows and columns stand in the order in which they first came.
  void Tabulate(const std::string& row, const std::string& column, double value, const std::string& unit,
                double limit = 0);

 private:
  void Play(const Contender& contender, Standing& standing) const;

  const Options& fOptions;
  WorkloadReport& fReport;
};

}  // namespace easy::bench
