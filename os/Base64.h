#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace easy {

std::string EncodeBase64(std::string_view bytes);
// Line breaks are skipped.
std::optional<std::string> DecodeBase64(std::string_view text);

}  // namespace easy
