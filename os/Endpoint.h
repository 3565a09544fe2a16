#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "os/Status.h"

namespace easy {

// Where a server is: a host and port, or the path of a unix socket.
struct Endpoint {
  std::string host;  // a name, an address without brackets, or an absolute path
  uint16_t port = 0;

  // "host:port" or "[::1]:port". The port may be left out when there is a `defaultPort`.
  static Result<Endpoint> Parse(std::string_view text, std::optional<uint16_t> defaultPort = std::nullopt);

  bool IsUnix() const { return host.starts_with('/'); }
  std::string ToString() const;
  bool operator==(const Endpoint&) const = default;
};

}  // namespace easy
