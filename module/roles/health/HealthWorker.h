#pragma once

#include "EasyHealth.h"
#include "module/roles/devices/DeviceRegistry.h"
#include "module/roles/streams/StreamRegistry.h"

namespace easy {

// The queue of health checks, and this node's worker on it. Tracking tells it of new checks, so it needs no
// command that blocks, and asks nothing of Redis while the queue is empty. A check stays in the queue until
// its findings are stored, and so passes to another worker if this one dies. Event thread only.
class HealthWorker final : private RedisObserver {
 public:
  HealthWorker(Services& services, DeviceRegistry& devices, StreamRegistry& streams, NodeTable& nodes,
               EventLog& events);

  void Queue(const Easy_CheckHealth_Params& check, TimePoint deadline, StatusCallback done);
  // Takes no more checks.
  void Stop() { fIsStopped = true; }

 private:
  class Inspection;

  void OnKeyChanged(std::string_view key) override;
  void OnForgotten() override { LookAt(TimePoint()); }

  void LookAt(TimePoint when);
  TimePoint Look();
  void Take();
  void Rest(bool mayHaveWork);

  Services& fServices;
  DeviceRegistry& fDevices;
  StreamRegistry& fStreams;
  NodeTable& fNodes;
  EventLog& fEvents;
  const std::string fQueue;
  const Script fQueuer;
  const Script fTaker;
  const Script fFinisher;
  bool fIsBusy = false;
  bool fIsStopped = false;
  TimePoint fNextLook;
  FunctionTask fLooker;
};

}  // namespace easy
