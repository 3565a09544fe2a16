#include "os/Text.h"

#include <fmt/format.h>
#include <openssl/rand.h>
#include <utf8/core.h>

#include <charconv>
#include <stdexcept>
#include <system_error>
#include <vector>

namespace easy {

std::optional<int64_t> ParseInteger(std::string_view text) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

bool IsUtf8(std::string_view text) { return utf8::is_valid(text.begin(), text.end()); }

std::string RandomHex(size_t bytes) {
  std::vector<unsigned char> random(bytes);
  if (RAND_bytes(random.data(), static_cast<int>(bytes)) != 1) {
    throw std::runtime_error("the system has no source of random numbers");
  }
  return fmt::format("{:02x}", fmt::join(random, ""));
}

std::string ErrnoText(int error) { return std::generic_category().message(error); }

}  // namespace easy
