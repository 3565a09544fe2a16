#include "tests/bench/fleet/Fleet.h"

#include <array>

#include "EasyViews.h"
#include "os/Text.h"
#include "tests/bench/harness/Verdict.h"

namespace easy::bench {
namespace {

constexpr int64_t kMediaServers = 20;
constexpr std::array<Easy_Channel, 1> kOneChannel{{{.channel = 1, .online = true}}};

MediaServer MakeServer(int64_t number) {
  MediaServer server{.id = RandomHex(16), .http = 10008 + number, .rtsp = 10554 + number, .load = number};
  server.key = "EasyDarwin:" + server.id;
  server.ip = fmt::format("192.0.2.{}", number + 1);
  server.httpPort = std::to_string(server.http);
  server.rtspPort = std::to_string(server.rtsp);
  return server;
}

}  // namespace

bool MediaServer::Matches(const QTSS_GetAssociatedDarwin_Result& route) const {
  return route.http_port == http && route.rtsp_port == rtsp && View(route.ip) == ip && View(route.node) == id;
}

Fleet::Fleet(size_t cameras) {
  for (int64_t i = 0; i < kMediaServers; ++i) fServers.push_back(MakeServer(i));
  for (size_t i = 0; i < cameras; ++i) {
    const std::string serial = fmt::format("CAM{:09}", i);
    fCameras.push_back({serial, fmt::format("link-{:09}", i), "Device:" + serial, "Live:" + serial + "/1"});
  }
  for (const Camera& camera : fCameras) {
    fRegistrations.push_back({.size = sizeof(Easy_DeviceInfo_Params),
                              .serial = Text(camera.serial),
                              .session = Text(camera.session),
                              .type = Text(kAppType),
                              .device_type = Text(kDeviceType),
                              .channels = List(kOneChannel)});
    fLookups.push_back({sizeof(QTSS_GetAssociatedDarwin_Params), Text(camera.serial), 1});
  }
}

Calls Fleet::SetDeviceCalls() const {
  return {Easy_RedisSetDevice_Role, [this](size_t operation) { return &Registration(operation); }};
}

void Fleet::Register(const Easy_Module& module, size_t count) const {
  const size_t done = Dispatching(module, SetDeviceCalls())({.count = count}).operations;
  Require(done == count, "only {} of {} devices were registered in time", done, count);
}

}  // namespace easy::bench
