#pragma once

#include <memory>
#include <random>
#include <string>
#include <vector>

#include "task/EventThread.h"
#include "task/Socket.h"

namespace easy::stub {

struct FleetOptions {
  size_t cameras = 0;
  size_t nvrs = 0;
  size_t channels = 4;  // of each NVR
  std::string prefix;   // goes before cam1, cam2... and nvr1, nvr2...
  std::string secret;
  Milliseconds heartbeat{30'000};  // 0 is as fast as they are answered
  double churn = 0;                // devices a second that drop their connection and come back
  std::string snapshot;            // a JPEG to send in place of every sixth heartbeat
};

struct FleetStatistics {
  size_t online = 0;   // connected, with the registration acknowledged
  size_t reached = 0;  // have been online at some time
  size_t registrations = 0;
  size_t heartbeats = 0;
  size_t commands = 0;
  size_t failures = 0;  // connections that were refused or lost
  std::string lastFailure;
  std::vector<std::chrono::microseconds> latencies;  // of heartbeats, since its reader last cleared it
};

// Cameras and NVRs that speak EasyCMS's protocol, and obey every command. They push no video.
// Only its thread may touch it while that runs.
class Fleet {
 public:
  Fleet(EventThread& thread, const SocketAddress& server, FleetOptions options);
  ~Fleet();

  size_t Size() const { return fDevices.size(); }
  FleetStatistics& Statistics() { return fStatistics; }

  // Every device drops its connection and dials again at once, as after a network outage.
  void ReconnectAll();
  void SetHeartbeat(Milliseconds interval);

 private:
  class Device;

  TimePoint Churn();

  const SocketAddress fServer;
  FleetOptions fOptions;
  const std::string fSnapshot;  // in base64
  FleetStatistics fStatistics;
  std::minstd_rand fRandom{std::random_device()()};
  std::vector<std::unique_ptr<Device>> fDevices;
  const TimePoint fStarted = Now();
  size_t fChurned = 0;
  FunctionTask fChurner;
};

}  // namespace easy::stub
