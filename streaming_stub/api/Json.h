#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "os/Status.h"

namespace easy::stub {

// Include <nlohmann/json.hpp> to use it.
using Json = nlohmann::json;

// Refuses deep nesting before anything is built. An error gives the place, and quotes nothing.
Result<Json> ParseJson(std::string_view text);
// Bytes that are not UTF-8 become U+FFFD. An `indent` of -1 gives one line.
std::string DumpJson(const Json& value, int indent = -1);

}  // namespace easy::stub
