#include "module/redis/Slots.h"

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

std::vector<std::string> FindTags() {
  std::vector<std::string> tags(kSlotCount);
  for (size_t number = 0, found = 0; found < kSlotCount; ++number) {
    const std::string digits = std::to_string(number);
    std::string& tag = tags[SlotOf(digits)];
    if (!tag.empty()) continue;
    tag.append("{").append(digits).append("}");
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
  static const std::vector<std::string> kTags = FindTags();
  return kTags[slot];
}

}  // namespace easy
