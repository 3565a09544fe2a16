#include "streaming_stub/host/Log.h"

#include <event2/event.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <array>
#include <nlohmann/json.hpp>

#include "streaming_stub/api/Json.h"

namespace easy::stub {
namespace {

spdlog::level::level_enum ToSpdlog(LogLevel level) {
  constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                               spdlog::level::err};
  return kLevels[std::min(static_cast<size_t>(level), kLevels.size() - 1)];
}

std::string AsText(std::string_view message) {
  std::string line;
  for (const unsigned char c : message) {
    if (std::iscntrl(c) != 0) {
      line += fmt::format("\\x{:02x}", c);
    } else {
      line += static_cast<char>(c);
    }
  }
  return line;
}

// Stands in a pattern for the message, escaped for the format.
class Message final : public spdlog::custom_flag_formatter {
 public:
  explicit Message(bool isJson) : fIsJson(isJson) {}

  void format(const spdlog::details::log_msg& entry, const std::tm&, spdlog::memory_buf_t& line) override {
    const std::string_view message(entry.payload.data(), entry.payload.size());
    line.append(fIsJson ? DumpJson(message) : AsText(message));
  }
  std::unique_ptr<custom_flag_formatter> clone() const override { return std::make_unique<Message>(fIsJson); }

 private:
  const bool fIsJson;
};

}  // namespace

void StartLog() {
  spdlog::set_default_logger(spdlog::stderr_color_mt("streaming_stub"));
  ConfigureLog({});
  event_set_log_callback([](int severity, const char* message) {
    LogLine(severity >= EVENT_LOG_WARN ? LogLevel::kWarning : LogLevel::kDebug, message);
  });
}

void ConfigureLog(const LogSettings& settings) {
  auto formatter = std::make_unique<spdlog::pattern_formatter>(
      settings.isJson ? spdlog::pattern_time_type::utc : spdlog::pattern_time_type::local);
  formatter->add_flag<Message>('*', settings.isJson)
      .set_pattern(settings.isJson ? R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l","message":%*})"
                                   : "%Y-%m-%d %T.%e %^%-7l%$ %*");
  spdlog::set_formatter(std::move(formatter));
  spdlog::set_level(ToSpdlog(settings.least));
}

void LogLine(LogLevel level, std::string_view message) {
  spdlog::default_logger_raw()->log(ToSpdlog(level), spdlog::string_view_t(message));
}

}  // namespace easy::stub
