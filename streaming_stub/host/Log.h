// The process's log, on standard error. Any thread may write to it.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string_view>
#include <utility>

namespace easy::stub {

// In the order of the ABI's Easy_Log* levels.
enum class Level : uint8_t { kDebug, kInfo, kWarning, kError };

struct LogSettings {
  Level least = Level::kInfo;
  bool isJson = false;  // one object a line
};

// Also takes over libevent's messages.
void StartLog();
void ConfigureLog(const LogSettings& settings);

// Control characters are escaped, so that nobody's text can forge a line.
void LogLine(Level level, std::string_view message);

template <typename... Args>
void Log(Level level, fmt::format_string<Args...> format, Args&&... args) {
  LogLine(level, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace easy::stub
