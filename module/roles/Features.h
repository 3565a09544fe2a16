#pragma once

#include "module/roles/Services.h"
#include "module/roles/commands/DeviceCommands.h"
#include "module/roles/devices/DeviceRegistry.h"
#include "module/roles/events/EventFeed.h"
#include "module/roles/events/RollCall.h"
#include "module/roles/health/HealthWorker.h"
#include "module/roles/health/SitePatrol.h"
#include "module/roles/nodes/NodeRegistry.h"
#include "module/roles/nodes/NodeTable.h"
#include "module/roles/pages/PageCache.h"
#include "module/roles/rounds/Rounds.h"
#include "module/roles/statistics/CallStatistics.h"
#include "module/roles/streams/StreamRegistry.h"
#include "module/roles/viewing/Access.h"
#include "module/roles/viewing/CameraStarts.h"
#include "module/roles/wide/WideRecords.h"

namespace easy {

// All that a running instance is, in the order in which the parts need each other.
struct Features : Services {
  Features(EventThread& eventThread, Origin origin) : Services(eventThread, std::move(origin), *this) {}

  // Applies what can change while running, and gives the changed keys that cannot.
  std::vector<std::string> Reconfigure(const Settings& next);
  // Starts to take this node and its devices offline. Media nodes and streams stay.
  void Withdraw(TimePoint until);
  bool HasWithdrawn();
  // Fails whatever still waits.
  void Disconnect();

  EventLog events{*this};
  EventFeed eventFeed{*this};
  RateLimiter limiter{*this};
  Rankings rankings{*this};
  PageCache pages{*this, limiter, rankings};
  WideRecords wideRecords{*this};
  CallStatistics statistics{*this};
  NodeTable nodes{*this};
  NodeRegistry nodeRegistry{*this};
  Access access{*this, nodes};
  CameraStarts cameraStarts;
  DeviceRegistry devices{*this, nodes, events};
  RollCall rollCall{*this, nodes, devices.GetLedger().Store(), events};
  Locks locks{*this};
  Rounds rounds{*this, locks};
  Placement placement{*this, nodes};
  StreamRegistry streams{*this, nodes, placement, events};
  DeviceCommands commands{*this, devices};
  HealthWorker health{*this, devices, streams, nodes, events};
  SitePatrol patrol{*this};
};

}  // namespace easy
