// The module's parameters and results as values that own their text.
#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "EasyRedisModule.h"

namespace easy::test {

// How a call ended. It equals its error code, and prints with its message.
struct Outcome {
  QTSS_Error error = QTSS_NoErr;
  std::string message;

  bool Ok() const { return error == QTSS_NoErr; }
  bool operator==(QTSS_Error code) const { return error == code; }
  friend std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
    return stream << outcome.error << " " << outcome.message;
  }
};

// The value is empty after a failure.
template <typename Value>
struct Answer : Outcome {
  Value value{};

  const Value* operator->() const { return &value; }
};

struct Channel {
  int64_t channel = 0;
  std::string name;
  bool online = true;
  bool operator==(const Channel&) const = default;
};

struct Device {
  std::string serial, session, type, deviceType, name, tag;
  std::vector<Channel> channels;
  std::string node;  // only in results
  bool operator==(const Device&) const = default;
};

struct DevicePage {
  std::vector<Device> devices;
  std::string nextCursor;
};

struct ControlNode {
  std::string node, ip;
  int64_t port = 0;
};

struct MediaNode {
  std::string node;
  std::string ip = "192.0.2.1";
  int64_t httpPort = 10008, rtspPort = 10554;
  int64_t load = 0, weight = 0, capacity = 0;
  std::string kind;
  int64_t reserved = 0;  // these two only in results
  bool draining = false;
};

struct Stream {
  std::string serial;
  int64_t channel = 1;
  std::string node;
  bool live = true;
  std::string publisher;
  int64_t bitrate = 0, viewers = 0;
};

struct Route {
  std::string node, ip;
  int64_t httpPort = 0, rtspPort = 0;
  bool isOn = false;
};

struct Health {
  bool ready = false;
  std::string reason, warning, node, topology;
  bool tracking = false;
  int64_t masters = 0, handlers = 0, idleHandlers = 0, connects = 0, pendingCalls = 0, devices = 0;
};

struct Prefs {
  bool namesRedis = false;
  int64_t ttlIntervalMs = 0;
  std::string needsRestart;
};

// What was passed to a callback, copied.
Device Own(const Easy_Device& device);
DevicePage Own(const Easy_ListDevices_Result& page);
bool Own(const Easy_DelDevice_Result& result);
ControlNode Own(const Easy_GetAssociatedCMS_Result& node);
std::vector<MediaNode> Own(const Easy_ListMediaNodes_Result& list);
Route Own(const QTSS_GetAssociatedDarwin_Result& route);
Health Own(const Easy_Status_Result& status);
Prefs Own(const QTSS_Prefs_Result& prefs);

}  // namespace easy::test
