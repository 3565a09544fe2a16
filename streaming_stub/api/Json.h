#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "os/Status.h"

namespace easy::stub {

// Include <nlohmann/json.hpp> to use it.
using Json = nlohmann::json;

// Firmware is forgiven a repeated key, of which the last counts, and whatever follows a NUL.
enum class JsonRules { kStrict, kLenient };

// Refuses deep nesting. An error gives the place, and quotes no value.
Result<Json> ParseJson(std::string_view text, JsonRules rules = JsonRules::kStrict);
// Bytes that are not UTF-8 become U+FFFD. An `indent` of -1 gives one line.
std::string DumpJson(const Json& value, int indent = -1);
// Appends `text` as a JSON string, with U+FFFD likewise.
void AppendJsonText(std::string& json, std::string_view text);

}  // namespace easy::stub
