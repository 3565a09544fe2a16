// The process's log, on standard error. Any thread may write to it.
#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

#include "os/Clock.h"
#include "os/Log.h"

namespace easy::stub {

struct LogSettings {
  LogLevel least = LogLevel::kInfo;
  bool isJson = false;  // one object a line
};

// Also takes over libevent's messages.
void StartLog();
void ConfigureLog(const LogSettings& settings);

// Control characters are escaped, so that nobody's text can forge a line.
void LogLine(LogLevel level, std::string_view message);

template <typename... Args>
void Log(LogLevel level, fmt::format_string<Args...> format, Args&&... args) {
  LogLine(level, fmt::format(format, std::forward<Args>(args)...));
}

// Lets a complaint through once in ten seconds, as a fleet repeats its mistakes. For one thread.
class Complaints {
 public:
  bool IsDue() {
    if (Now() < fNext) return false;
    fNext = Now() + std::chrono::seconds(10);
    return true;
  }

 private:
  TimePoint fNext;
};

}  // namespace easy::stub
