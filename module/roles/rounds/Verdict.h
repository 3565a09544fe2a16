#pragma once

#include <cstdint>
#include <string_view>

namespace easy {

// How a claim ends.
enum class Verdict : uint8_t { kWon, kDuplicate, kSoldOut, kNotOpen, kDenied };

constexpr std::string_view NameOf(Verdict verdict) {
  constexpr std::string_view kNames[] = {"won", "duplicate", "sold_out", "not_open", "denied"};
  return kNames[static_cast<size_t>(verdict)];
}

}  // namespace easy
