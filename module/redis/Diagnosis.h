#pragma once

#include <set>
#include <string>

#include "os/Log.h"

namespace easy {

// How Redis is doing, in plain words.
struct Health {
  bool ready = false;
  std::string problem;  // why calls fail; empty while we are still connecting
  std::set<std::string> warnings;
};

// Logs each cause once an outage, however many calls it fails, and the recovery.
class Diagnosis {
 public:
  explicit Diagnosis(Log log) : fLog(std::move(log)) {}

  void Report(const Health& health);

 private:
  void LogOnce(std::set<std::string>& logged, LogLevel level, const std::string& line) const;

  Log fLog;
  std::set<std::string> fProblems;
  std::set<std::string> fWarnings;
  bool fWasReady = false;
};

}  // namespace easy
