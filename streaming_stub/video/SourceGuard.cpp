#include "streaming_stub/video/SourceGuard.h"

#include "EasyViews.h"

namespace easy::stub {

void Pulls::Begin(const std::string& node, const CameraId& camera, const std::string& source) {
  const OSMutexLocker locker(fMutex);
  fByNode[node][camera] = {source, Now()};
}

bool Pulls::BeganWith(const std::string& node, const CameraId& camera, const std::string& source) {
  const OSMutexLocker locker(fMutex);
  Pull& pull = fByNode[node].try_emplace(camera, Pull{source}).first->second;
  pull.startingSince = {};
  return pull.source == source;
}

void Pulls::End(const std::string& node, const CameraId& camera) {
  const OSMutexLocker locker(fMutex);
  fByNode[node].erase(camera);
}

void Pulls::KeepOnly(const std::string& node, const std::set<CameraId>& live, TimePoint since) {
  const OSMutexLocker locker(fMutex);
  std::erase_if(fByNode[node], [&](const auto& pull) {
    return !live.contains(pull.first) && pull.second.startingSince <= since;
  });
}

SourceGuard::SourceGuard(const Module& module, Pulls& pulls, std::string node, Milliseconds grace)
    : fModule(module), fPulls(pulls), fNode(std::move(node)), fGrace(grace) {}

void SourceGuard::Review(MediaMtx& server, const std::vector<LiveStream>& streams) {
  std::set<CameraId> pulled;
  auto earlier = std::exchange(fPushes, {});
  for (const LiveStream& live : streams) {
    if (live.stream.isPulled) {
      pulled.insert(live.stream.camera);
      ReviewPull(server, live.stream);
    } else {
      const std::shared_ptr<Standing>& known = earlier[live.session];
      ReviewPush(server, live, fPushes[live.session] = known ? known : std::make_shared<Standing>());
    }
  }
  fPulls.KeepOnly(fNode, pulled, std::max(Now() - fGrace, TimePoint()));
}

void SourceGuard::ReviewPull(MediaMtx& server, const Stream& stream) {
  const CameraId& camera = stream.camera;
  const Easy_Camera_Params params{sizeof params, Text(camera.serial), camera.channel};
  bool isStale = false;
  fModule.Call(Easy_GetCameraSource_Role, &params, [&](const Easy_Outcome& outcome) {
    isStale = outcome.error == QTSS_NoErr
                  ? !fPulls.BeganWith(fNode, camera,
                                      std::string(View(ResultOf<Easy_CameraSource_Result>(outcome).url)))
                  : outcome.error == QTSS_ValueNotFound;
  });
  if (!isStale) return;
  if (const Status dropped = server.Drop(stream); !dropped.Ok()) {
    return Log(LogLevel::kWarning, "media node {} still pulls {}/{} from its old source: {}", fNode,
               camera.serial, camera.channel, dropped.Message());
  }
  Log(LogLevel::kInfo, "dropped {}/{} on media node {}: its source has changed or gone", camera.serial,
      camera.channel, fNode);
  fPulls.End(fNode, camera);
}

void SourceGuard::ReviewPush(MediaMtx& server, const LiveStream& live,
                             const std::shared_ptr<Standing>& standing) const {
  const CameraId& camera = live.stream.camera;
  if (!standing->isOffline) standing->onlineAt = Now();
  if (standing->isStopped || Now() >= standing->onlineAt + fGrace) {
    Log(LogLevel::kInfo, "kicking the publisher of {}/{} from media node {}: the device {}", camera.serial,
        camera.channel, fNode, standing->isStopped ? "was told to stop" : "is offline");
    return server.Kick(live.session);
  }
  const Easy_Push_Params push{sizeof push, Text(camera.serial), camera.channel};
  fModule.Dispatch(Easy_CheckPush_Role, &push, [standing](const Easy_Outcome& outcome) {
    standing->isStopped = outcome.error == Easy_Superseded;
  });
  const Easy_Serial_Params device{sizeof device, Text(camera.serial)};
  fModule.Dispatch(Easy_RedisGetAssociatedCMS_Role, &device, [standing](const Easy_Outcome& outcome) {
    standing->isOffline = outcome.error == QTSS_ValueNotFound;
  });
}

}  // namespace easy::stub
