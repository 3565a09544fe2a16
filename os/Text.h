#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace easy {

// The whole of `text` as a decimal number.
std::optional<int64_t> ParseInteger(std::string_view text);

// Takes what comes before the first `mark` off `rest`, and the mark. Without one, that is all of it.
inline std::string_view TakeUntil(std::string_view& rest, char mark) {
  const std::string_view taken = rest.substr(0, rest.find(mark));
  rest.remove_prefix(taken.size() < rest.size() ? taken.size() + 1 : rest.size());
  return taken;
}

// These know only ASCII's letters, whatever the host's locale.
std::string ToUpper(std::string_view text);
bool EqualsIgnoringCase(std::string_view first, std::string_view second);
bool ContainsIgnoringCase(std::string_view text, std::string_view part);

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
