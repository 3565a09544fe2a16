// How a role's structs are described: EASY_FIELD(Struct, member, "help").Range(1, 128).Required().
#pragma once

#include <cstddef>
#include <type_traits>

#include "EasyPlugin.h"

#define EASY_FIELD(Struct, member, help) \
  ::easy::Field::Of<decltype(Struct::member)>(#member, offsetof(Struct, member), help)

namespace easy {

struct Field : Easy_Field {
  // First, as clang cannot evaluate it from a function that comes before it.
  template <typename Value>
  constexpr Field With(Value Easy_Field::*member, std::type_identity_t<Value> value) const {
    Field changed = *this;
    changed.*member = value;
    return changed;
  }

  template <typename Member>
  static constexpr Field Of(const char* name, size_t offset, const char* help) {
    constexpr uint32_t kType = std::is_same_v<Member, Easy_Text> ? Easy_TextField
                               : std::is_same_v<Member, int64_t> ? Easy_IntegerField
                               : std::is_same_v<Member, bool>    ? Easy_BooleanField
                                                                 : Easy_ListField;
    return {{.name = name, .help = help, .type = kType, .offset = offset, .max = INT32_MAX}};
  }

  // The item of a list of plain values: an Easy_Text, an int64_t or a bool.
  template <typename Value>
  static constexpr Field Plain(const char* help) {
    return Of<Value>("", 0, help);
  }

  constexpr Field Occasional() const { return With(&Field::flags, flags | Easy_Occasional); }
  constexpr Field Required() const { return With(&Field::flags, flags | Easy_Required); }
  constexpr Field Range(int64_t least, int64_t most) const {
    return With(&Field::min, least).With(&Field::max, most);
  }
  constexpr Field Fallback(int64_t value) const { return With(&Field::fallback, value); }
  constexpr Field Items(const Easy_Shape& shape) const { return With(&Field::item, &shape); }
  // One line of text.
  constexpr Field Printable(int64_t most) const {
    return With(&Field::flags, flags | Easy_Printable).Range(0, most);
  }
  // Text that becomes part of a key.
  constexpr Field Name() const {
    return With(&Field::flags, Easy_Required | Easy_Printable | Easy_NoSlash).Range(1, 128);
  }
  // The same, for a key that the caller makes up, such as a path.
  constexpr Field FreeName(int64_t most = 256) const { return Required().Printable(most).Range(1, most); }
};

template <typename Struct, size_t count>
constexpr Easy_Shape ShapeOf(const Easy_Field (&fields)[count]) {
  return {sizeof(Struct), fields, count};
}

}  // namespace easy
