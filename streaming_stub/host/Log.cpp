#include "streaming_stub/host/Log.h"

#include <event2/event.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <array>

namespace easy::stub {
namespace {

spdlog::level::level_enum ToSpdlog(Level level) {
  constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                               spdlog::level::err};
  return kLevels[std::min(static_cast<size_t>(level), kLevels.size() - 1)];
}

}  // namespace

void StartLog() {
  spdlog::set_default_logger(spdlog::stderr_color_mt("streaming_stub"));
  spdlog::set_pattern("%Y-%m-%d %T.%e %^%-7l%$ %v");
  event_set_log_callback([](int severity, const char* message) {
    LogLine(severity >= EVENT_LOG_WARN ? Level::kWarning : Level::kDebug, message);
  });
}

void SetLogLevel(Level least) { spdlog::set_level(ToSpdlog(least)); }

void LogLine(Level level, std::string_view message) {
  if (!spdlog::should_log(ToSpdlog(level))) return;
  std::string line;
  for (const unsigned char c : message) {
    if (std::iscntrl(c) != 0) {
      line += fmt::format("\\x{:02x}", c);
    } else {
      line += static_cast<char>(c);
    }
  }
  spdlog::default_logger_raw()->log(ToSpdlog(level), spdlog::string_view_t(line));
}

}  // namespace easy::stub
