#include "streaming_stub/api/Json.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace easy::stub {
namespace {

constexpr int kMaxDepth = 16;

bool IsTooDeep(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size() && depth <= kMaxDepth; ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (!quoted && (c == '[' || c == '{')) ++depth;
    if (!quoted && (c == ']' || c == '}')) --depth;
  }
  return depth > kMaxDepth;
}

}  // namespace

Result<Json> ParseJson(std::string_view text) {
  if (IsTooDeep(text)) {
    return Status(Status::kInvalid, fmt::format("the JSON is nested more than {} levels deep", kMaxDepth));
  }
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    return Status(Status::kInvalid,
                  fmt::format("this is not JSON in UTF-8; the mistake is at byte {}", error.byte));
  } catch (const Json::out_of_range&) {
    return Status(Status::kInvalid, "the JSON has a number that is too large");
  }
}

std::string DumpJson(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace easy::stub
