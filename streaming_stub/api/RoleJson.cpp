#include "streaming_stub/api/RoleJson.h"

#include <fmt/format.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "EasyViews.h"
#include "os/ConfigText.h"
#include "os/Text.h"

namespace easy::stub {
namespace {

constexpr size_t kShownNameBytes = 64;
constexpr size_t kUsualResultBytes = 256;

template <typename T>
Status Store(char* target, T value) {
  std::memcpy(target, &value, sizeof value);
  return {};
}

template <typename T>
T Fetch(const char* source) {
  T value;
  std::memcpy(&value, source, sizeof value);
  return value;
}

Status Wrong(std::string_view name, std::string_view problem) {
  return {Status::kInvalid, fmt::format("{} {}", name.substr(0, kShownNameBytes), problem)};
}

Result<const Easy_Field*> FindField(const Easy_Shape& shape, std::string_view name) {
  for (const Easy_Field& field : Fields(shape)) {
    if (name == field.name) return &field;
  }
  std::vector<std::string> names;
  for (const Easy_Field& field : Fields(shape)) names.emplace_back(field.name);
  return Wrong(name, "is not a known field; " + SuggestName(name, names));
}

// Some clients write every number with a fraction, so 3.0 counts.
std::optional<int64_t> WholeNumber(const Json& value) {
  constexpr double kLargestExact = 0x1p53;
  if (value.is_number_unsigned() && value.get<uint64_t>() > INT64_MAX) return std::nullopt;
  if (value.is_number_integer()) return value.get<int64_t>();
  if (!value.is_number_float()) return std::nullopt;
  const double number = value.get<double>();
  if (std::abs(number) > kLargestExact || std::trunc(number) != number) return std::nullopt;
  return static_cast<int64_t>(number);
}

Status FillAbsent(char* target, const Easy_Field& field) {
  if ((field.flags & Easy_Required) != 0) return Wrong(field.name, "is required");
  if (field.type == Easy_IntegerField) return Store(target, field.fallback);
  if (field.type == Easy_BooleanField) return Store(target, field.fallback != 0);
  return {};
}

// Text that is not of the field's type stays text, for RoleParams to refuse.
Json TypeText(const Easy_Field& field, const std::string& text) {
  if (field.type == Easy_IntegerField) {
    if (const std::optional<int64_t> number = ParseInteger(text)) return *number;
  } else if (field.type == Easy_BooleanField) {
    if (text == "true" || text == "false") return text == "true";
  } else if (field.type == Easy_ListField) {
    if (Result<Json> list = ParseJson(text); list.Ok()) return std::move(*list);
  }
  return text;
}

void AppendObject(std::string& json, const Easy_Shape& shape, const char* object);

void AppendValue(std::string& json, const Easy_Field& field, const char* source) {
  if (field.type == Easy_TextField) {
    AppendJsonText(json, View(Fetch<Easy_Text>(source)));
  } else if (field.type == Easy_IntegerField) {
    const fmt::format_int number(Fetch<int64_t>(source));
    json.append(number.data(), number.size());
  } else if (field.type == Easy_BooleanField) {
    json += Fetch<bool>(source) ? "true" : "false";
  } else if (field.type == Easy_ListField) {
    const auto list = Fetch<Easy_List>(source);
    json += '[';
    for (size_t i = 0; i < list.count; ++i) {
      if (i > 0) json += ',';
      const char* item = &At<char>(list, i);
      IsPlain(*field.item) ? AppendValue(json, *field.item->fields, item)
                           : AppendObject(json, *field.item, item);
    }
    json += ']';
  } else {
    json += "null";
  }
}

// A field's name is a C identifier, which needs no escapes.
void AppendObject(std::string& json, const Easy_Shape& shape, const char* object) {
  json += '{';
  for (const Easy_Field& field : Fields(shape)) {
    const char* source = object + field.offset;
    if ((field.flags & Easy_Occasional) != 0 && Fetch<Easy_Text>(source).size == 0) continue;
    if (json.back() != '{') json += ',';
    json.append(1, '"').append(field.name).append("\":");
    AppendValue(json, field, source);
  }
  json += '}';
}

}  // namespace

Result<RoleParams> RoleParams::Read(const Easy_Shape& shape, const Json& object) {
  if (!object.is_object()) return Wrong("the body", "must be a JSON object");
  RoleParams params;
  params.fRoot = params.Allocate(shape.struct_size);
  if (Status filled = params.Fill(params.fRoot, shape, object); !filled.Ok()) return filled;
  const auto size = static_cast<uint32_t>(shape.struct_size);
  if (size >= sizeof size) std::memcpy(params.fRoot, &size, sizeof size);
  return params;
}

char* RoleParams::Allocate(size_t size) { return size == 0 ? nullptr : fBlocks.emplace_front(size).data(); }

Status RoleParams::Fill(char* target, const Easy_Shape& shape, const Json& object) {
  // First, since a field that seems to be missing is most often there, misspelt.
  for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
    if (const Result<const Easy_Field*> field = FindField(shape, name); !field.Ok()) return field.GetStatus();
  }
  for (const Easy_Field& field : Fields(shape)) {
    const auto value = object.find(field.name);
    Status filled = value == object.end() || value->is_null()
                        ? FillAbsent(target + field.offset, field)
                        : FillField(target + field.offset, field, *value);
    if (!filled.Ok()) return filled;
  }
  return {};
}

Status RoleParams::FillField(char* target, const Easy_Field& field, const Json& value) {
  switch (field.type) {
    case Easy_TextField:
      if (!value.is_string()) return Wrong(field.name, "must be a string");
      return Store(target, Text(value.get_ref<const std::string&>()));
    case Easy_IntegerField:
      // The module cannot judge the range alone: to it, a 0 is a field left out.
      if (const auto number = WholeNumber(value); number && *number >= field.min && *number <= field.max) {
        return Store(target, *number);
      }
      return Wrong(field.name, fmt::format("must be a whole number from {} to {}", field.min, field.max));
    case Easy_BooleanField:
      if (!value.is_boolean()) return Wrong(field.name, "must be true or false");
      return Store(target, value.get<bool>());
    case Easy_ListField:
      return FillList(target, field, value);
    default:
      return Wrong(field.name, "has a type that this host does not know; upgrade streaming_stub");
  }
}

Status RoleParams::FillList(char* target, const Easy_Field& field, const Json& items) {
  const bool isPlain = IsPlain(*field.item);
  if (!items.is_array() || !(isPlain || std::ranges::all_of(items, &Json::is_object))) {
    return Wrong(field.name,
                 isPlain ? R"(must be a JSON list, as ["a", "b"])" : "must be a JSON list of objects");
  }
  if (std::cmp_greater(items.size(), field.max)) {
    return {Status::kTooLarge,
            fmt::format("{} has {} items; the limit is {}", field.name, items.size(), field.max)};
  }
  const size_t itemSize = field.item->struct_size;
  char* first = Allocate(items.size() * itemSize);
  for (size_t i = 0; i < items.size(); ++i) {
    char* item = first + i * itemSize;
    const Status filled =
        isPlain ? FillField(item, *field.item->fields, items[i]) : Fill(item, *field.item, items[i]);
    if (filled.Ok()) continue;
    return {filled.GetCode(), fmt::format("{}[{}]{}{}", field.name, i, isPlain ? "" : ".", filled.Message())};
  }
  return Store(target, Easy_List{first, items.size(), itemSize});
}

Result<Json> TypeTexts(const Easy_Shape& shape, const NamedTexts& texts) {
  Json object = Json::object();
  for (const auto& [name, text] : texts) {
    const Result<const Easy_Field*> field = FindField(shape, name);
    if (!field.Ok()) return field.GetStatus();
    if (!IsUtf8(text)) return Wrong(name, "is not UTF-8");
    if (!object.emplace(name, TypeText(**field, text)).second) return Wrong(name, "is given twice");
  }
  return object;
}

std::string ResultToJson(const Easy_Shape& shape, const void* result) {
  if (result == nullptr) return "{}";
  std::string json;
  json.reserve(kUsualResultBytes);
  AppendObject(json, shape, static_cast<const char*>(result));
  return json;
}

}  // namespace easy::stub
