#pragma once

#include <functional>
#include <string_view>

namespace easy {

// In the order of the ABI's Easy_Log* levels.
enum class LogLevel { kDebug, kInfo, kWarning, kError };

// Takes one line, which must hold no secret.
using Log = std::function<void(LogLevel, std::string_view)>;

}  // namespace easy
