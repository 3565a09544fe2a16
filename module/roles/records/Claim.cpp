#include "module/roles/records/Claim.h"

#include <charconv>

#include "module/roles/Identity.h"

namespace easy {
namespace {

constexpr size_t kPartSize = 16;
constexpr size_t kWriterAt = 3 * kPartSize;
static_assert(sizeof(Claim::Text) == kWriterAt + Identity::kWriterSize);

void WritePart(char* part, uint64_t value) {
  for (size_t index = kPartSize; index-- > 0; value >>= 4) part[index] = "0123456789abcdef"[value & 15];
}

template <typename Number>
bool ReadPart(const char* part, Number& value) {
  const auto [end, error] = std::from_chars(part, part + kPartSize, value, 16);
  return error == std::errc() && end == part + kPartSize;
}

}  // namespace

std::optional<Claim> Claim::Parse(std::string_view text) {
  Claim claim;
  if (text.size() < kWriterAt || !ReadPart(text.data(), claim.stamp) ||
      !ReadPart(&text[kPartSize], claim.session) || !ReadPart(&text[2 * kPartSize], claim.heard)) {
    return std::nullopt;
  }
  return claim;
}

std::string_view Claim::WriterOf(std::string_view text) {
  return text.size() == sizeof(Text) ? text.substr(kWriterAt) : "";
}

Claim::Text Claim::Format(std::string_view writer) const {
  Text text{};
  WritePart(text.bytes.data(), stamp);
  WritePart(&text.bytes[kPartSize], session);
  WritePart(&text.bytes[2 * kPartSize], heard);
  writer.copy(&text.bytes[kWriterAt], Identity::kWriterSize);
  return text;
}

}  // namespace easy
