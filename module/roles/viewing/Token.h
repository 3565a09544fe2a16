// A viewer's token: a JWT signed with HS256, whose claims are sub, serial, channel and exp.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "os/Status.h"

namespace easy {

struct TokenClaims {
  std::string viewer;
  std::string serial;
  int64_t channel = 0;
  int64_t expiresAtMs = 0;
  int64_t notBeforeMs = 0;  // only read
};

Result<std::string> SignToken(const TokenClaims& claims, std::string_view key);
// Nothing unless `key` signed it and it has every claim. The times are not judged.
std::optional<TokenClaims> ReadToken(std::string_view token, std::string_view key);

}  // namespace easy
