#pragma once

#include "module/roles/nodes/NodeTable.h"
#include "module/roles/viewing/Audience.h"
#include "module/roles/viewing/Revocations.h"

namespace easy {

// Decides who may watch which camera. Event thread only, but for the questions marked.
class Access {
 public:
  static constexpr Milliseconds kDefaultTokenLife = std::chrono::hours(1);
  static constexpr Milliseconds kLongestTokenLife = std::chrono::hours(24);

  // A token, and the stable URLs that carry it.
  struct Pass {
    std::string token;
    std::string rtspUrl;
    std::string hlsUrl;
    int64_t expiresAtMs;
  };

  struct Verdict {
    std::string viewer;
    std::string_view reason;  // a constant; empty when allowed
    Audience::Seats seats;
  };

  Access(Services& services, NodeTable& nodes);

  // Runs `done`, by the deadline, once Issue() has the latest on nodes and revocations. While Redis is
  // away, those that were last seen must do.
  void WhenReady(TimePoint deadline, std::function<void()> done);
  // Fails for a revoked viewer, and while a live node has another key. It does not wait for Redis.
  Result<Pass> Issue(std::string_view viewer, std::string_view serial, int64_t channel,
                     Milliseconds life) const;
  // From any thread.
  Verdict Check(const Easy_CheckToken_Params& check);
  // From any thread. Never null.
  std::shared_ptr<const Cameras> GetCameras() const;

  Revocations& Revoked() { return fRevocations; }
  Audience& GetAudience() { return fAudience; }
  void Reconfigure();

 private:
  Status CompareKeys() const;

  Services& fServices;
  NodeTable& fNodes;
  mutable OSMutex fMutex;
  std::shared_ptr<const Cameras> fCameras;  // guarded by the mutex
  Revocations fRevocations;
  Audience fAudience;
};

}  // namespace easy
