#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace easy {

// The whole of `text` as a decimal number.
std::optional<int64_t> ParseInteger(std::string_view text);

bool IsUtf8(std::string_view text);
// With U+FFFD in place of what is not.
std::string ToUtf8(std::string_view bytes);
// `text` must be UTF-8.
bool HasControlCharacter(std::string_view text);

// `bytes` unguessable bytes as lower-case hex.
std::string RandomHex(size_t bytes);

// The system's words for an errno value.
std::string ErrnoText(int error);

}  // namespace easy
