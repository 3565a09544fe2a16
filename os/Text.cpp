#include "os/Text.h"

#include <fmt/format.h>
#include <openssl/rand.h>
#include <utf8/unchecked.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <system_error>
#include <vector>

namespace easy {
namespace {

constexpr auto kUpper = [](char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; };

}  // namespace

std::optional<int64_t> ParseInteger(std::string_view text) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

std::string ToUpper(std::string_view text) {
  std::string upper(text);
  std::ranges::transform(upper, upper.begin(), kUpper);
  return upper;
}

bool EqualsIgnoringCase(std::string_view first, std::string_view second) {
  return std::ranges::equal(first, second, {}, kUpper, kUpper);
}

bool ContainsIgnoringCase(std::string_view text, std::string_view part) {
  const auto isSame = [](char left, char right) { return kUpper(left) == kUpper(right); };
  return part.empty() ||
         std::search(text.begin(), text.end(), part.begin(), part.end(), isSame) != text.end();
}

bool IsUtf8(std::string_view text) {
  // Most text is ASCII, which this finds several times as fast.
  unsigned bits = 0;
  for (const unsigned char byte : text) bits |= byte;
  return bits < 0x80 || utf8::is_valid(text.begin(), text.end());
}

std::string ToUtf8(std::string_view bytes) {
  std::string text;
  utf8::unchecked::replace_invalid(bytes.begin(), bytes.end(), std::back_inserter(text));
  return text;
}

bool HasControlCharacter(std::string_view text) {
  for (auto next = text.begin(); next != text.end();) {
    const uint32_t character = utf8::unchecked::next(next);
    if (character < 0x20 || (character >= 0x7f && character < 0xa0)) return true;
  }
  return false;
}

std::string RandomHex(size_t bytes) {
  std::vector<unsigned char> random(bytes);
  if (RAND_bytes(random.data(), static_cast<int>(bytes)) != 1) {
    throw std::runtime_error("the system has no source of random numbers");
  }
  return fmt::format("{:02x}", fmt::join(random, ""));
}

std::string ErrnoText(int error) { return std::generic_category().message(error); }

}  // namespace easy
