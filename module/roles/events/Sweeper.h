#pragma once

#include <map>
#include <set>
#include <vector>

#include "module/roles/events/EventLog.h"
#include "module/roles/records/RecordStore.h"

namespace easy {

// Takes the devices of a run that is over offline, a page of its index at a time. Any number of nodes may
// sweep one run, and each device is still told of once. Event thread only.
class Sweeper {
 public:
  struct Run {
    std::string writer;
    std::string node;
    std::function<bool()> isOver;  // asked before each page, as the node may only have been cut off
    std::function<void()> onSwept;
  };

  Sweeper(Services& services, RecordStore& devices, EventLog& events)
      : fServices(services), fDevices(devices), fEvents(events) {}

  // Starts on each of these runs, or goes on where a failure stopped it. Any other is forgotten.
  void Sweep(const std::vector<Run>& runs);

 private:
  struct Progress {
    Run run;
    std::string cursor;
    std::set<std::string> page;  // what is left of it
    bool isBusy = false;
  };

  void Step(Progress& progress);
  void ReadPage(Progress& progress, const std::string& index, TimePoint deadline);
  void SweepPage(Progress& progress, TimePoint deadline);

  Services& fServices;
  RecordStore& fDevices;
  EventLog& fEvents;
  std::map<std::string, Progress> fRuns;  // by writer
};

}  // namespace easy
