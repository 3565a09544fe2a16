#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "os/Endpoint.h"
#include "task/Socket.h"

namespace easy::stub {

// An IPv6 address, or an IPv4 one in its mapped form, as a listener on [::] sees it.
struct IpAddress {
  static std::optional<IpAddress> Parse(const std::string& text);
  static IpAddress Of(const sockaddr& address);

  bool IsV4() const;
  bool IsLoopback() const;
  std::string ToString() const;
  bool operator==(const IpAddress&) const = default;

  std::array<uint8_t, 16> bytes{};
};

// A range of addresses.
struct Network {
  // "10.0.0.0/8", "fd00::/8" or one address.
  static std::optional<Network> Parse(const std::string& text);

  bool Contains(const IpAddress& address) const;

  IpAddress base;
  size_t bits = 0;  // of the mapped form
};

bool IsWildcard(const std::string& host);
bool IsLoopback(const std::string& host);

// The first address of a host, IPv4 for choice. It may block, so a running event thread must not ask.
Result<SocketAddress> Resolve(const Endpoint& endpoint);

// Where a client on this machine finds a server that listens on `listen`.
Endpoint FromThisMachine(Endpoint listen);

}  // namespace easy::stub
