#pragma once

#include <map>

#include "module/roles/devices/DeviceRegistry.h"

namespace easy {

// Carries commands to the host that holds their device, through Redis when that is another node, and
// their answers back. A command is sent at most once. Event thread only.
class DeviceCommands final : private RedisObserver {
 public:
  DeviceCommands(Services& services, DeviceRegistry& devices);

  bool IsHere(std::string_view serial) const;
  // To the run named `writer`. `done` runs exactly once: with the answer, or when it is too late for one.
  void Send(const Easy_DeviceCommand& command, std::string_view writer, StatusCallback done);
  void Answer(int64_t id, const Status& answer);
  // Fails the commands that await an answer, and all that come later.
  void Close();

 private:
  struct Awaited {
    TimePoint deadline;
    std::vector<StatusCallback> askers;
    std::string stream;  // of a push
  };

  // A push that was asked for, which later viewers share.
  struct Push {
    std::string terms;  // the session and the destination; the first viewer picks the quality
    int64_t id;
    TimePoint sharedUntil = TimePoint::max();
  };

  void OnKeyChanged(std::string_view key) override;
  void OnNotice(std::string_view message) override;

  void Deliver(Easy_DeviceCommand command, StatusCallback done);
  bool SharePush(const std::string& stream, const std::string& terms, StatusCallback& done);
  void Publish(std::string_view writer, std::string_view message, ReplyCallback done);
  int64_t Await(Milliseconds patience, StatusCallback done);
  TimePoint Expire();

  Services& fServices;
  DeviceRegistry& fDevices;
  int64_t fLastId = 0;
  std::map<int64_t, Awaited> fAwaited;
  std::map<std::string, Push, std::less<>> fPushes;  // by stream
  bool fClosed = false;
  TimePoint fNextExpiry;
  FunctionTask fTimer;
};

}  // namespace easy
