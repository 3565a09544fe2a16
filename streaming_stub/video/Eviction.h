#pragma once

#include <atomic>
#include <thread>

#include "streaming_stub/video/MediaMtx.h"

namespace easy::stub {

// Empties a node that is no longer watched, where nobody could be revoked, on a thread of its own.
class Eviction {
 public:
  Eviction(NodeSettings node, std::string key);
  ~Eviction();

  const NodeSettings& Node() const { return fNode; }
  bool IsOver() const { return fIsOver; }

 private:
  void Run();
  Status KickAll();

  const NodeSettings fNode;
  MediaMtx fServer;
  std::atomic<bool> fIsOver = false;
  std::thread fThread;
};

}  // namespace easy::stub
