#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "EasyRedisModule.h"
#include "tests/bench/harness/Calls.h"

namespace easy::bench {

inline constexpr std::string_view kAppType = "EasyCamera";
inline constexpr std::string_view kDeviceType = "ARM_Linux";
inline constexpr std::string_view kControlNode = "5f0c1d7e9a3b4c62b8d1e4f7a0935c28";  // of the baselines
inline constexpr std::string_view kTtlSeconds = "150";

struct Camera {
  std::string serial, session, deviceKey, liveKey;
};

struct MediaServer {
  std::string id, key, ip, httpPort, rtspPort;
  int64_t http = 0, rtsp = 0, load = 0;

  bool Matches(const QTSS_GetAssociatedDarwin_Result& route) const;
  bool Matches(std::string_view itsIp, std::string_view itsHttpPort, std::string_view itsRtspPort) const {
    return ip == itsIp && httpPort == itsHttpPort && rtspPort == itsRtspPort;
  }
};

// Cameras of one channel, in order of serial, and 20 media servers, of which the first has the least load.
// Names and parameters are made ahead, so that no contender is charged for them. It never changes.
class Fleet {
 public:
  explicit Fleet(size_t cameras);
  Fleet(const Fleet&) = delete;

  size_t Size() const { return fCameras.size(); }
  // Operations go round the fleet, so a camera has every Size()th number.
  const Camera& operator[](size_t operation) const { return fCameras[operation % Size()]; }

  const std::vector<MediaServer>& Servers() const { return fServers; }
  // Where that camera's stream is, when it is live.
  const MediaServer& ServerOf(size_t operation) const {
    return fServers[operation % Size() % fServers.size()];
  }

  const Easy_DeviceInfo_Params& Registration(size_t operation) const {
    return fRegistrations[operation % Size()];
  }
  const QTSS_GetAssociatedDarwin_Params& Lookup(size_t operation) const {
    return fLookups[operation % Size()];
  }

  // SetDevice: a registration on the first lap, and a heartbeat on the others.
  Calls SetDeviceCalls() const;
  // Registers the first `count` cameras.
  void Register(const Easy_Module& module, size_t count) const;

 private:
  std::vector<Camera> fCameras;
  std::vector<MediaServer> fServers;
  std::vector<Easy_DeviceInfo_Params> fRegistrations;
  std::vector<QTSS_GetAssociatedDarwin_Params> fLookups;
};

}  // namespace easy::bench
