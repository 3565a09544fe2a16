#pragma once

#include <string>
#include <vector>

#include "os/Clock.h"
#include "streaming_stub/host/Address.h"

namespace easy::stub {

// The device link's settings that a running server can change.
struct LinkRules {
  bool IsGuarded() const { return !secret.empty() || !trustedNetworks.empty(); }
  bool Trusts(const IpAddress& peer) const;
  // A secret, where there is one, is asked of every device.
  bool AdmitsDevice(const IpAddress& peer, std::string_view token) const;

  std::string secret;
  std::vector<Network> trustedNetworks;
  Milliseconds idleTimeout{90'000};
};

}  // namespace easy::stub
