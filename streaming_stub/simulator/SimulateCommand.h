// The `simulate` command: a fleet against a running server, with its progress on standard output.
#pragma once

#include "streaming_stub/host/Settings.h"
#include "streaming_stub/simulator/Fleet.h"

namespace easy::stub {

struct SimulateOptions {
  FleetOptions fleet;
  std::string server;  // empty for the one that the settings describe
  std::string snapshotFile;
  Milliseconds duration{0};  // 0 is until SIGTERM or SIGINT
};

// Fails if a device has never come online by the end.
Status Simulate(const Settings& settings, SimulateOptions options);

}  // namespace easy::stub
