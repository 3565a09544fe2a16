#include "streaming_stub/host/Address.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "os/Text.h"
#include "task/Resolver.h"

namespace easy::stub {
namespace {

constexpr size_t kV4Offset = 12;
constexpr IpAddress kAnyV4{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff}};

}  // namespace

std::optional<IpAddress> IpAddress::Parse(const std::string& text) {
  IpAddress address = kAnyV4;
  if (inet_pton(AF_INET, text.c_str(), &address.bytes[kV4Offset]) == 1) return address;
  if (inet_pton(AF_INET6, text.c_str(), address.bytes.data()) == 1) return address;
  return std::nullopt;
}

IpAddress IpAddress::Of(const sockaddr& address) {
  IpAddress ip = kAnyV4;
  if (address.sa_family == AF_INET) {
    std::memcpy(&ip.bytes[kV4Offset], &reinterpret_cast<const sockaddr_in&>(address).sin_addr,
                sizeof(in_addr));
  } else {
    std::memcpy(ip.bytes.data(), &reinterpret_cast<const sockaddr_in6&>(address).sin6_addr, sizeof(in6_addr));
  }
  return ip;
}

bool IpAddress::IsV4() const { return std::equal(bytes.begin(), &bytes[kV4Offset], kAnyV4.bytes.begin()); }

bool IpAddress::IsLoopback() const { return IsV4() ? bytes[kV4Offset] == 127 : *this == Parse("::1"); }

std::string IpAddress::ToString() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return inet_ntop(IsV4() ? AF_INET : AF_INET6, &bytes[IsV4() ? kV4Offset : 0], text.data(), text.size());
}

std::optional<Network> Network::Parse(const std::string& text) {
  const size_t slash = text.find('/');
  const std::optional<IpAddress> base = IpAddress::Parse(text.substr(0, slash));
  const int64_t width = text.find(':') == std::string::npos ? 32 : 128;
  const int64_t bits = slash == std::string::npos ? width : ParseInteger(text.substr(slash + 1)).value_or(-1);
  if (!base || bits < 0 || bits > width) return std::nullopt;
  return Network{*base, static_cast<size_t>(128 - width + bits)};
}

bool Network::Contains(const IpAddress& address) const {
  const size_t whole = bits / 8;
  if (std::memcmp(base.bytes.data(), address.bytes.data(), whole) != 0) return false;
  return bits % 8 == 0 || (base.bytes[whole] ^ address.bytes[whole]) >> (8 - bits % 8) == 0;
}

bool IsWildcard(const std::string& host) {
  const std::optional<IpAddress> address = IpAddress::Parse(host);
  return address == kAnyV4 || address == IpAddress();
}

bool IsLoopback(const std::string& host) {
  const std::optional<IpAddress> address = IpAddress::Parse(host);
  return address ? address->IsLoopback() : host == "localhost";
}

Result<SocketAddress> Resolve(const Endpoint& endpoint) {
  const Result<Addresses> all = ResolveBlocking(endpoint);
  if (!all.Ok()) {
    return Status(Status::kFailed,
                  fmt::format("cannot find the host {}: {}", endpoint.host, all.GetStatus().Message()));
  }
  const auto v4 =
      std::ranges::find_if(*all, [](const auto& each) { return each.storage.ss_family == AF_INET; });
  return v4 != all->end() ? *v4 : all->front();
}

Endpoint FromThisMachine(Endpoint listen) {
  if (IsWildcard(listen.host)) listen.host = listen.host.find(':') == std::string::npos ? "127.0.0.1" : "::1";
  return listen;
}

}  // namespace easy::stub
