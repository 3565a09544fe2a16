#pragma once

#include <set>

#include "EasyHealth.h"
#include "module/roles/Services.h"

namespace easy {

// Queues a health check of each site in the camera catalogue, every health.interval. All nodes do, and
// CheckHealth lets one through. Event thread only.
class SitePatrol {
 public:
  explicit SitePatrol(Services& services);

  void Reconfigure() { fTimer.Wake(); }

 private:
  TimePoint QueueChecks();
  void Queue(Easy_CheckHealth_Params check);

  Services& fServices;
  std::set<std::string> fSites;  // of the last round
  TimePoint fLastRound = Now();  // the first waits too, for devices to connect
  FunctionTask fTimer;
};

}  // namespace easy
