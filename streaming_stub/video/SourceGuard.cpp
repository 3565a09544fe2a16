#include "streaming_stub/video/SourceGuard.h"

#include "EasyViews.h"

namespace easy::stub {

void Pulls::Begin(const std::string& node, const CameraId& camera, const std::string& source) {
  const OSMutexLocker locker(fMutex);
  fSources[{node, camera}] = source;
}

bool Pulls::BeganWith(const std::string& node, const CameraId& camera, const std::string& source) {
  const OSMutexLocker locker(fMutex);
  return fSources.try_emplace({node, camera}, source).first->second == source;
}

void Pulls::End(const std::string& node, const CameraId& camera) {
  const OSMutexLocker locker(fMutex);
  fSources.erase({node, camera});
}

SourceGuard::SourceGuard(const Module& module, Pulls& pulls, std::string node, Milliseconds grace)
    : fModule(module), fPulls(pulls), fNode(std::move(node)), fGrace(grace) {}

void SourceGuard::Review(MediaMtx& server, const std::vector<LiveStream>& streams) {
  std::set<CameraId> ended = std::exchange(fPulled, {});
  auto earlier = std::exchange(fPushes, {});
  for (const LiveStream& live : streams) {
    if (live.stream.isPulled) {
      ended.erase(live.stream.camera);
      fPulled.insert(live.stream.camera);
      ReviewPull(server, live.stream);
    } else {
      const std::shared_ptr<Standing>& known = earlier[live.session];
      ReviewPush(server, live, fPushes[live.session] = known ? known : std::make_shared<Standing>());
    }
  }
  for (const CameraId& camera : ended) fPulls.End(fNode, camera);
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
    return Log(Level::kWarning, "media node {} still pulls {}/{} from its old source: {}", fNode,
               camera.serial, camera.channel, dropped.Message());
  }
  Log(Level::kInfo, "dropped {}/{} on media node {}: its source has changed or gone", camera.serial,
      camera.channel, fNode);
  fPulls.End(fNode, camera);
}

void SourceGuard::ReviewPush(MediaMtx& server, const LiveStream& live,
                             const std::shared_ptr<Standing>& standing) const {
  const CameraId& camera = live.stream.camera;
  if (!standing->isOffline) standing->onlineAt = Now();
  if (standing->isStopped || Now() >= standing->onlineAt + fGrace) {
    Log(Level::kInfo, "kicking the publisher of {}/{} from media node {}: the device {}", camera.serial,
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
