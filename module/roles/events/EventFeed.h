#pragma once

#include <map>

#include "module/roles/Services.h"

namespace easy {

// Lets the followers of the log wait until it may have grown. Event thread only.
class EventFeed final : private RedisObserver {
 public:
  explicit EventFeed(Services& services);

  // Take it before reading the log.
  int64_t Version() const { return fVersion; }
  // Until when a new follower may wait: only briefly, if very many do.
  TimePoint Allow(Milliseconds wait) const;
  // Runs `wake` once the log may differ from `version`, and by `until` at the latest. Gives false, and runs
  // nothing, when there is no more time to wait.
  bool Await(int64_t version, TimePoint until, std::function<void()> wake);
  // Wakes all, and lets nobody wait again.
  void Close();

 private:
  void OnKeyChanged(std::string_view key) override;
  void OnForgotten() override;
  TimePoint Wake();

  Services& fServices;
  const std::string fKey;
  int64_t fVersion = 0;
  bool fHasNews = false;
  bool fIsClosed = false;
  std::multimap<TimePoint, std::function<void()>> fWaiting;
  FunctionTask fWaker;
};

}  // namespace easy
