#pragma once

#include "streaming_stub/device_link/CommandRelay.h"
#include "streaming_stub/device_link/Exchange.h"
#include "streaming_stub/device_link/Registration.h"

namespace easy::stub {

// A device on its connection, which owns this. Its end takes the device offline.
class DeviceSession {
 public:
  // Serves a message of a type that devices send. False for any other.
  static bool Serve(Connection& connection, const Message& message);

  DeviceSession(Connection& connection, Registration registration);
  ~DeviceSession();

  CommandRelay& Commands() { return fCommands; }
  // The channel that a snapshot names, or 1 if it names none. Nothing if the device has no such channel, as
  // it could otherwise fill the disk.
  std::optional<int64_t> SnapshotChannel(std::string_view given) const;

 private:
  static void Register(const Exchange& exchange, const Message& message);
  void Heartbeat(const Exchange& exchange, const Message& message);
  void Registered(const Exchange& exchange, QTSS_Error error, const std::string& problem);
  void PostSnapshot(const Exchange& exchange, const Message& message);
  void KeepOnline();

  Connection& fConnection;
  Registration fRegistration;
  CommandRelay fCommands;
  TimePoint fAnnounced;
};

}  // namespace easy::stub
