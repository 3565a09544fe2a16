#pragma once

#include "module/roles/nodes/Refresher.h"
#include "module/roles/records/Switches.h"

namespace easy {

// The viewers who are shut out, kept in step with Redis. Event thread only, but for the questions marked.
class Revocations final : private RedisObserver, private Refresher::Source {
 public:
  explicit Revocations(Services& services);

  // From any thread.
  bool Has(std::string_view viewer) const { return fSwitches.IsOn(viewer); }
  // From any thread: whether Redis has been asked since the start, even in vain.
  bool IsLoaded() const { return fIsLoaded; }
  void WhenLoaded(TimePoint deadline, std::function<void()> done);

  // It holds on this node, and is given to Redis later, even when `done` tells of a failure.
  void Set(std::string_view viewer, bool isRevoked, TimePoint deadline, StatusCallback done);
  void Close() { fSwitches.Close(); }

 private:
  void OnKeyChanged(std::string_view key) override;
  void OnForgotten() override;
  bool IsStale() const override { return fDoubtsRecent || fDoubtsAll; }
  bool HasChanged() const override { return IsStale(); }
  TimePoint ReadyAt() const override { return {}; }
  void Read(StatusCallback done) override;
  void DoubtRecent();
  TimePoint Tick();

  Services& fServices;
  const std::string fKey;
  Switches fSwitches;
  std::atomic<bool> fIsLoaded = false;
  bool fDoubtsRecent = false;
  bool fDoubtsAll = true;
  TimePoint fReadAllAt = Now();
  Refresher fRefresher;
  FunctionTask fTicker;
};

}  // namespace easy
