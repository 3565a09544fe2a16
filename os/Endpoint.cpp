#include "os/Endpoint.h"

#include <fmt/core.h>

#include <algorithm>

#include "os/Text.h"

namespace easy {

Result<Endpoint> Endpoint::Parse(std::string_view text, std::optional<uint16_t> defaultPort) {
  std::string_view host = text;
  int64_t port = defaultPort ? *defaultPort : -1;
  if (const size_t colon = text.rfind(':'); colon != std::string_view::npos && !text.ends_with(']')) {
    host = text.substr(0, colon);
    port = ParseInteger(text.substr(colon + 1)).value_or(-1);
  }
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  const bool plain = std::ranges::all_of(host, [bracketed](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_' || (bracketed && (c == ':' || c == '%'));
  });
  if (host.empty() || !plain || port < 0 || port > UINT16_MAX) {
    return Status(Status::kInvalid, "write it as host:port or [IPv6 address]:port, with a port up to 65535");
  }
  return Endpoint{std::string(host), static_cast<uint16_t>(port)};
}

std::string Endpoint::ToString() const {
  if (IsUnix()) return host;
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

}  // namespace easy
