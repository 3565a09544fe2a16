#pragma once

#include <map>

#include "os/OSMutex.h"
#include "streaming_stub/host/Module.h"
#include "streaming_stub/video/MediaMtx.h"

namespace easy::stub {

// The source that each of the nodes' pulls began with. It outlasts their watchers. For any thread.
class Pulls {
 public:
  void Begin(const std::string& node, const CameraId& camera, const std::string& source);
  // One that another server directed is taken to have begun with the source that it is first seen with.
  bool BeganWith(const std::string& node, const CameraId& camera, const std::string& source);
  void End(const std::string& node, const CameraId& camera);
  // Ends the node's others, but for those that have begun `since` and may still be starting.
  void KeepOnly(const std::string& node, const std::set<CameraId>& live, TimePoint since);

 private:
  struct Pull {
    std::string source;
    TimePoint startingSince;  // zero once it has been seen live
  };

  OSMutex fMutex;
  std::map<std::string, std::map<CameraId, Pull>> fByNode;
};

// Ends the streams that one node should no longer have: pulls that the catalogue has changed or lost, and
// pushes of devices that were told to stop or are offline. Only for the thread that polls the node.
class SourceGuard {
 public:
  // A device may be offline for `grace`, as it seems to be for a moment when Redis or a server restarts.
  SourceGuard(const Module& module, Pulls& pulls, std::string node, Milliseconds grace);

  // It blocks, but not on Redis.
  void Review(MediaMtx& server, const std::vector<LiveStream>& streams);

 private:
  // What the module has answered since an earlier review.
  struct Standing {
    std::atomic<bool> isStopped = false;
    std::atomic<bool> isOffline = false;
    TimePoint onlineAt = Now();
  };

  void ReviewPull(MediaMtx& server, const Stream& stream);
  void ReviewPush(MediaMtx& server, const LiveStream& live, const std::shared_ptr<Standing>& standing) const;

  const Module& fModule;
  Pulls& fPulls;
  const std::string fNode;
  const Milliseconds fGrace;
  std::map<std::string, std::shared_ptr<Standing>> fPushes;  // by session
};

}  // namespace easy::stub
