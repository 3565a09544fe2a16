// For hosts in C++: the ABI's texts and lists as standard views, and back.
#pragma once

#include <iterator>
#include <string_view>

#include "EasyPlugin.h"

namespace easy {

constexpr std::string_view View(Easy_Text text) { return {text.data, text.size}; }
constexpr Easy_Text Text(std::string_view text) { return {text.data(), text.size()}; }

// Whether an item of this shape is a plain value, and not a struct of named ones.
constexpr bool IsPlain(const Easy_Shape& item) {
  return item.field_count == 1 && item.fields[0].name[0] == '\0';
}

template <typename Items>
constexpr Easy_List List(const Items& items) {
  return {std::data(items), std::size(items), sizeof(*std::data(items))};
}

template <typename Item>
const Item& At(Easy_List list, size_t index) {
  return *static_cast<const Item*>(
      static_cast<const void*>(static_cast<const char*>(list.items) + index * list.item_size));
}

}  // namespace easy
