#pragma once

#include "module/redis/EasyRedisHandler.h"
#include "module/redis/RedisObserver.h"

namespace easy {

// Listens to one master for changed keys and for notices, on a handler of its own. The tracking is
// broadcast to that same link, so it does not depend on the pool's. Event thread only.
class Watcher final : private EasyRedisHandler::Owner {
 public:
  enum State { kStarting, kTracking, kRefused, kDown };

  // `onState` runs after each change of state.
  Watcher(RedisContext& context, Peer peer, const Watchlist& watchlist, RedisObserver& observer,
          std::function<void()> onState);

  State GetState() const { return fState; }
  // Why it is not tracking.
  const std::string& Trouble() const { return fTrouble; }
  EasyRedisHandler& Handler() { return *fHandler; }

 private:
  void OnOpen(EasyRedisHandler& handler) override;
  void OnClosed(EasyRedisHandler& handler, const std::string& cause, bool wasOpen) override;
  void OnResult(EasyRedisHandler& handler, RequestPointer request, const Result<Reply>& result) override;
  void OnMessage(std::string_view channel, Reply message) override;

  const Watchlist& fWatchlist;
  RedisObserver& fObserver;
  std::function<void()> fOnState;
  State fState = kStarting;
  std::string fTrouble;
  int fRepliesDue = 0;
  EasyRedisHandler::Pointer fHandler;
};

}  // namespace easy
