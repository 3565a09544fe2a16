#include "streaming_stub/api/RoleReference.h"

#include <fmt/format.h>

#include <algorithm>

#include "EasyViews.h"
#include "streaming_stub/api/RoleJson.h"

namespace easy::stub {
namespace {

constexpr size_t kShortTable = 3;
constexpr std::string_view kPreface = R"(# Roles

<!-- Made from the roles' descriptions by: cmake --build build/release --target role_reference -->

Call a role [over HTTP](http-api.md), with `streaming_stub call`, or [from your own server](embedding.md). A field in
**bold** is required, and a text's limits count bytes. A *line* is text without control characters, and a *name* is a line
without `/`.

)";

std::string Escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("\\|<*[").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string Link(std::string_view role) {
  std::string anchor(role);
  for (char& c : anchor) c = static_cast<char>(std::tolower(c));
  return fmt::format("[{}](#{})", role, anchor);
}

std::string_view KindOf(const Easy_Field& field, bool isInput) {
  if (field.type == Easy_IntegerField) return "number";
  if (field.type == Easy_BooleanField) return "boolean";
  if (field.type == Easy_ListField) return "list";
  if (!isInput) return (field.flags & Easy_Occasional) != 0 ? "text, if any" : "text";
  return (field.flags & Easy_NoSlash) != 0 ? "name" : (field.flags & Easy_Printable) != 0 ? "line" : "text";
}

// What the host puts in for a field that is left out, unless that is nothing.
std::string DefaultOf(const Easy_Field& field) {
  if (IsRequired(field) || field.fallback == 0) return "";
  return field.type == Easy_BooleanField ? "; default true" : fmt::format("; default {}", field.fallback);
}

std::string TypeOf(const Easy_Field& field, bool isInput) {
  std::string type(KindOf(field, isInput));
  if (isInput && field.type != Easy_BooleanField) {
    const bool hasLeast = field.type == Easy_IntegerField ? field.min > 0 : field.min > 1;
    if (hasLeast) type += fmt::format(" from {}", field.min);
    if (hasLeast || field.max != INT32_MAX) type += fmt::format(" {}to {}", hasLeast ? "" : "up ", field.max);
  }
  if (field.type == Easy_ListField && IsPlain(*field.item)) {
    type += ", each " + TypeOf(*field.item->fields, isInput);
  }
  return isInput ? type + DefaultOf(field) : type;
}

void AddRows(std::string& page, const Easy_Shape& shape, bool isInput, const std::string& path = "") {
  for (const Easy_Field& field : Fields(shape)) {
    page += fmt::format("| {0}`{1}{2}`{0} | {3} | {4} |\n", isInput && IsRequired(field) ? "**" : "", path,
                        field.name, TypeOf(field, isInput), Escaped(field.help));
    if (field.type == Easy_ListField && !IsPlain(*field.item)) {
      AddRows(page, *field.item, isInput, fmt::format("{}{}[].", path, field.name));
    }
  }
}

// A long table of fields that an earlier role has too is given as a link.
void AddTable(std::string& page, std::span<const Easy_RoleInfo* const> earlier, const Easy_RoleInfo& role,
              bool isInput) {
  const auto side = isInput ? &Easy_RoleInfo::params : &Easy_RoleInfo::result;
  const char* verb = isInput ? "Takes" : "Gives";
  const Easy_Shape& shape = role.*side;
  if (shape.field_count == 0) return;
  const auto twin = std::ranges::find_if(earlier, [&](const Easy_RoleInfo* other) {
    return (other->*side).fields == shape.fields && (other->*side).field_count == shape.field_count;
  });
  if (twin != earlier.end() && shape.field_count > kShortTable) {
    page += fmt::format("\n{} the same as {}.\n", verb, Link((*twin)->name));
    return;
  }
  page += fmt::format("\n| {} | Type | Meaning |\n|---|---|---|\n", verb);
  AddRows(page, shape, isInput);
}

}  // namespace

std::string RoleReference(const Module& module) {
  std::vector<const Easy_RoleInfo*> roles(module.Roles().begin(), module.Roles().end());
  std::ranges::sort(roles, {}, [](const Easy_RoleInfo* role) { return std::string_view(role->name); });
  std::string page(kPreface);
  for (size_t index = 0; index < roles.size(); ++index) {
    const Easy_RoleInfo& role = *roles[index];
    page += fmt::format("{}## {}\n\n{}{}\n", index > 0 ? "\n" : "", role.name, Escaped(role.help),
                        role.read_only ? " Also by `GET`." : "");
    for (const bool isInput : {true, false}) AddTable(page, std::span(roles).first(index), role, isInput);
  }
  return page;
}

}  // namespace easy::stub
