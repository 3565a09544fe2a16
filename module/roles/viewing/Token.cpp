#include "module/roles/viewing/Token.h"

#include <fmt/core.h>
#include <jwt.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <memory>

#include "os/Text.h"

namespace easy {
namespace {

using Jwt = std::unique_ptr<jwt_t, decltype(&jwt_free)>;
using CText = std::unique_ptr<char, decltype(&std::free)>;

constexpr size_t kMaxViewerBytes = 128;

const unsigned char* BytesOf(std::string_view key) {
  return reinterpret_cast<const unsigned char*>(key.data());
}

std::string TextClaim(const Jwt& jwt, const char* name) {
  const char* text = jwt_get_grant(jwt.get(), name);
  return text != nullptr ? text : "";
}

// libjwt reads a fraction, which a JWT's times may have, or a text as 0.
std::optional<double> NumberClaim(const Jwt& jwt, const char* name) {
  const CText json(jwt_get_grants_json(jwt.get(), name), std::free);
  double number = 0;
  if (!json || std::from_chars(json.get(), json.get() + std::strlen(json.get()), number).ec != std::errc())
    return std::nullopt;
  return std::clamp(number, -1.0, 1e14);
}

}  // namespace

Result<std::string> SignToken(const TokenClaims& claims, std::string_view key) {
  jwt_t* made = nullptr;
  jwt_new(&made);
  const Jwt jwt(made, jwt_free);
  const std::string numbers = fmt::format(R"({{"channel":{},"exp":{}}})", claims.channel,
                                          static_cast<double>(claims.expiresAtMs) / 1000);
  const bool isWhole = jwt && jwt_add_grant(made, "sub", claims.viewer.c_str()) == 0 &&
                       jwt_add_grant(made, "serial", claims.serial.c_str()) == 0 &&
                       jwt_add_grants_json(made, numbers.c_str()) == 0 &&
                       jwt_set_alg(made, JWT_ALG_HS256, BytesOf(key), static_cast<int>(key.size())) == 0;
  const CText token(isWhole ? jwt_encode_str(made) : nullptr, std::free);
  if (!token) return Status(Status::kFailed, "libjwt could not sign the token");
  return std::string(token.get());
}

std::optional<TokenClaims> ReadToken(std::string_view token, std::string_view key) {
  // libjwt would skip what is not base64url, and stop at a NUL.
  const auto belongs = [](unsigned char c) { return std::isalnum(c) || c == '-' || c == '_' || c == '.'; };
  jwt_t* read = nullptr;
  if (!std::ranges::all_of(token, belongs) ||
      jwt_decode(&read, std::string(token).c_str(), BytesOf(key), static_cast<int>(key.size())) != 0) {
    return std::nullopt;
  }
  const Jwt jwt(read, jwt_free);
  const std::optional<double> channel = NumberClaim(jwt, "channel");
  const std::optional<double> expiry = NumberClaim(jwt, "exp");
  if (jwt_get_alg(read) != JWT_ALG_HS256 || !channel || !expiry) return std::nullopt;
  TokenClaims claims{TextClaim(jwt, "sub"), TextClaim(jwt, "serial"), std::llround(*channel),
                     std::llround(*expiry * 1000), std::llround(NumberClaim(jwt, "nbf").value_or(0) * 1000)};
  // The viewer must be one that RevokeViewer can name.
  if (claims.serial.empty() || claims.viewer.empty() || claims.viewer.size() > kMaxViewerBytes ||
      HasControlCharacter(claims.viewer))
    return std::nullopt;
  return claims;
}

}  // namespace easy
