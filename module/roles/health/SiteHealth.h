// What a health check is, and how what it sees becomes alerts. Nothing here touches Redis or a clock.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "EasyHealth.h"
#include "module/core/Settings.h"

namespace easy {

// A camera that a site should have, and what a worker has seen of it.
struct Sighting {
  enum Stream { kIdle, kAskedFor, kSilent, kFlowing };

  std::string serial;
  int64_t channel = 0;
  bool isPulled = false;
  bool isAlwaysOn = false;

  std::optional<uint64_t> session;  // of its device, if that is online
  bool isChannelOnline = false;
  Stream stream = kIdle;
  Milliseconds askedFor{};  // how long ago
};

struct HealthCheck {
  static std::string Encode(const Easy_CheckHealth_Params& check);
  // None if it is of another format.
  static std::optional<HealthCheck> Decode(std::string_view packed);

  std::string site;
  std::vector<Sighting> cameras;  // by serial; none outside opening hours
};

// A site's faults, and what the next check must know to date them and to see a device flap.
class SiteHealth {
 public:
  using Fault = std::tuple<std::string, int64_t, std::string>;  // the serial, the channel and the kind

  // Adds what EncodeAlerts() gave. The results point into the two texts.
  static void DecodeAlerts(std::string_view site, std::string_view packed, std::vector<Easy_Alert>& alerts);

  // From what EncodeMemory() gave, or nothing.
  explicit SiteHealth(std::string_view memory = {});

  // The health that follows this one. Times are milliseconds since 1970.
  SiteHealth Next(const std::vector<Sighting>& cameras, int64_t now, const HealthSettings& rules) const;

  // Empty when there are none.
  std::string EncodeAlerts() const;
  std::string EncodeMemory() const;
  std::vector<Fault> AlertsNotIn(const SiteHealth& other) const;

 private:
  struct Finding {
    int64_t since;
    bool isAlert;  // otherwise it has yet to outlast the grace
  };
  struct Connections {
    uint64_t session = 0;
    std::vector<int64_t> changes;  // when checks saw another one
  };

  bool FollowConnections(const SiteHealth& earlier, const Sighting& camera, int64_t now, Milliseconds window);

  std::map<Fault, Finding> fFindings;
  std::map<std::string, Connections> fDevices;
};

}  // namespace easy
