#include "module/redis/Slots.h"

#include <fmt/core.h>

#include <array>
#include <string>
#include <vector>

namespace easy {
namespace {

// CRC-16/XMODEM of each byte.
constexpr std::array<uint16_t, 256> kCrcTable = [] {
  std::array<uint16_t, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    unsigned crc = byte << 8;
    for (int bit = 0; bit < 8; ++bit) crc = (crc << 1) ^ ((crc & 0x8000) != 0 ? 0x1021 : 0);
    table[byte] = static_cast<uint16_t>(crc);
  }
  return table;
}();

using Tag = std::array<char, 9>;  // ends in a NUL

std::vector<Tag> FindTags() {
  std::vector<Tag> tags(kSlotCount);
  for (size_t number = 0, found = 0; found < kSlotCount; ++number) {
    const std::string text = fmt::format("{{{}}}", number);
    Tag& tag = tags[SlotOf(text)];
    if (tag[0] != '\0') continue;
    text.copy(tag.data(), tag.size() - 1);
    ++found;
  }
  return tags;
}

}  // namespace

Slot SlotOf(std::string_view key) {
  if (const size_t open = key.find('{'); open != std::string_view::npos) {
    const size_t close = key.find('}', open);
    if (close != std::string_view::npos && close > open + 1) key = key.substr(open + 1, close - open - 1);
  }
  uint16_t crc = 0;
  for (const unsigned char byte : key) crc = static_cast<uint16_t>(crc << 8) ^ kCrcTable[(crc >> 8) ^ byte];
  return crc % kSlotCount;
}

std::string_view TagOf(Slot slot) {
  static const std::vector<Tag> kTags = FindTags();
  return kTags[slot].data();
}

}  // namespace easy
