#include "module/core/Params.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "EasyViews.h"
#include "os/Text.h"

namespace easy {
namespace {

std::span<const Easy_Field> FieldsOf(const Easy_Shape& shape) { return {shape.fields, shape.field_count}; }

template <typename Member>
Member Get(const void* parent, const Easy_Field& field) {
  Member member;
  std::memcpy(&member, static_cast<const std::byte*>(parent) + field.offset, sizeof member);
  return member;
}

template <typename... Values>
[[gnu::cold]] Status Refuse(Status::Code code, const Easy_Field& field, fmt::format_string<Values...> problem,
                            Values&&... values) {
  return {code, field.name + fmt::format(problem, std::forward<Values>(values)...)};
}

Status ValidateText(const Easy_Field& field, Easy_Text given) {
  if (given.size == 0) {
    return (field.flags & Easy_Required) != 0 ? Refuse(Status::kInvalid, field, " is required") : Status();
  }
  if (given.data == nullptr) return Refuse(Status::kInvalid, field, " has a size but no data");
  if (std::cmp_greater(given.size, field.max)) {
    return Refuse(Status::kInvalid, field, " is {} bytes long; the limit is {}", given.size, field.max);
  }
  const std::string_view text = View(given);
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '/'; })) return {};
  if (!IsUtf8(text)) return Refuse(Status::kInvalid, field, " is not UTF-8 text");
  if ((field.flags & Easy_NoSlash) != 0 && text.find('/') != std::string_view::npos) {
    return Refuse(Status::kInvalid, field, " may not contain '/'");
  }
  if ((field.flags & Easy_Printable) != 0 && HasControlCharacter(text)) {
    return Refuse(Status::kInvalid, field, " may not contain control characters");
  }
  return {};
}

Status ValidateInteger(const Easy_Field& field, int64_t value) {
  const bool isLeftOut = value == 0 && (field.flags & Easy_Required) == 0;
  if (isLeftOut || (value >= field.min && value <= field.max)) return {};
  return Refuse(Status::kInvalid, field, " is {}; it must be from {} to {}", value, field.min, field.max);
}

Status ValidateList(const Easy_Field& field, Easy_List list) {
  if (std::cmp_greater(list.count, field.max)) {
    return Refuse(Status::kTooLarge, field, " has {} items; the limit is {}", list.count, field.max);
  }
  if (list.count > 0 && (list.items == nullptr || list.item_size < field.item->struct_size)) {
    return Refuse(Status::kInvalid, field, " needs its items and their item_size");
  }
  for (size_t index = 0; index < list.count; ++index) {
    const Status item = Validate(*field.item, &At<std::byte>(list, index));
    if (item.Ok()) continue;
    return Refuse(item.GetCode(), field, "[{}]{}{}", index, IsPlain(*field.item) ? "" : ".", item.Message());
  }
  return {};
}

// Structs go at the front of the block and texts at the back, so the structs stay aligned.
struct Block {
  std::byte* front;
  std::byte* back;
};

void CopyInto(std::byte* copy, const Easy_Shape& shape, const void* params, Block& block) {
  std::memcpy(copy, params, shape.struct_size);
  for (const Easy_Field& field : FieldsOf(shape)) {
    if (field.type == Easy_TextField) {
      const std::string_view text = View(Get<Easy_Text>(params, field));
      block.back -= text.size();
      const Easy_Text moved{reinterpret_cast<const char*>(block.back), text.size()};
      text.copy(reinterpret_cast<char*>(block.back), text.size());
      std::memcpy(copy + field.offset, &moved, sizeof moved);
    } else if (field.type == Easy_IntegerField && field.min > 0 && Get<int64_t>(params, field) == 0) {
      std::memcpy(copy + field.offset, &field.fallback, sizeof field.fallback);
    } else if (field.type == Easy_ListField) {
      const auto list = Get<Easy_List>(params, field);
      const size_t itemSize = field.item->struct_size;
      std::byte* items = std::exchange(block.front, block.front + list.count * itemSize);
      for (size_t index = 0; index < list.count; ++index) {
        CopyInto(items + index * itemSize, *field.item, &At<std::byte>(list, index), block);
      }
      const Easy_List moved{items, list.count, itemSize};
      std::memcpy(copy + field.offset, &moved, sizeof moved);
    }
  }
}

}  // namespace

Status Widen(const void* given, void* whole, size_t wholeSize) {
  uint32_t size = 0;
  if (given != nullptr) std::memcpy(&size, given, sizeof size);
  if (given != nullptr && size < sizeof size) {
    return {Status::kInvalid, "size is not set; set it to sizeof the parameter struct"};
  }
  const size_t known = std::min<size_t>(size, wholeSize);
  if (known > 0) std::memcpy(whole, given, known);
  if (known < wholeSize) std::memset(static_cast<std::byte*>(whole) + known, 0, wholeSize - known);
  return {};
}

Status Validate(const Easy_Shape& shape, const void* params) {
  for (const Easy_Field& field : FieldsOf(shape)) {
    if (field.type == Easy_BooleanField) continue;
    Status status = field.type == Easy_TextField      ? ValidateText(field, Get<Easy_Text>(params, field))
                    : field.type == Easy_IntegerField ? ValidateInteger(field, Get<int64_t>(params, field))
                                                      : ValidateList(field, Get<Easy_List>(params, field));
    if (!status.Ok()) return status;
  }
  return {};
}

size_t WholeSize(const Easy_Shape& shape, const void* params) {
  size_t bytes = shape.struct_size;
  for (const Easy_Field& field : FieldsOf(shape)) {
    if (field.type == Easy_TextField) bytes += Get<Easy_Text>(params, field).size;
    if (field.type != Easy_ListField) continue;
    const auto list = Get<Easy_List>(params, field);
    for (size_t index = 0; index < list.count; ++index)
      bytes += WholeSize(*field.item, &At<std::byte>(list, index));
  }
  return bytes;
}

void CopyParams(const Easy_Shape& shape, const void* params, std::span<std::byte> room) {
  Block block{room.data() + shape.struct_size, room.data() + room.size()};
  CopyInto(room.data(), shape, params, block);
}

}  // namespace easy
