#include "module/redis/Diagnosis.h"

namespace easy {
namespace {

constexpr size_t kRememberedCauses = 64;

}  // namespace

void Diagnosis::Report(const Health& health) {
  if (health.ready && !fWasReady) {
    fLog(LogLevel::kInfo, fProblems.empty() ? "Redis is ready" : "Redis is ready again");
    fProblems.clear();
  }
  if (!health.problem.empty()) LogOnce(fProblems, LogLevel::kError, health.problem);
  fWasReady = health.ready || (fWasReady && health.problem.empty());
  if (!health.ready) return;
  if (health.warnings.empty()) fWarnings.clear();
  for (const std::string& warning : health.warnings) LogOnce(fWarnings, LogLevel::kWarning, warning);
}

// What a message quotes at its end may differ from one request to the next.
void Diagnosis::LogOnce(std::set<std::string>& logged, LogLevel level, const std::string& line) const {
  if (logged.size() < kRememberedCauses && logged.insert(line.substr(0, line.rfind(" ["))).second) {
    fLog(level, line);
  }
}

}  // namespace easy
