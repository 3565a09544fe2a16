// Redis Cluster's division of keys into slots.
#pragma once

#include <cstdint>
#include <string_view>

namespace easy {

using Slot = uint16_t;
constexpr size_t kSlotCount = 16384;

Slot SlotOf(std::string_view key);

// A hash tag, braces included, that puts a key in `slot`: the lowest decimal number that does.
std::string_view TagOf(Slot slot);

}  // namespace easy
