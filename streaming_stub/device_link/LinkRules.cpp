#include "streaming_stub/device_link/LinkRules.h"

#include <algorithm>

#include "os/Secret.h"

namespace easy::stub {

bool LinkRules::Trusts(const IpAddress& peer) const {
  return std::ranges::any_of(trustedNetworks, [&](const Network& network) { return network.Contains(peer); });
}

bool LinkRules::AdmitsDevice(const IpAddress& peer, std::string_view token) const {
  return secret.empty() ? peer.IsLoopback() || Trusts(peer) : IsSecret(token, secret);
}

}  // namespace easy::stub
