#pragma once

#include <set>
#include <unordered_map>

#include "EasyPages.h"
#include "module/core/Gather.h"
#include "module/roles/TrackedCache.h"
#include "module/roles/limits/RateLimiter.h"
#include "module/roles/rankings/Rankings.h"

namespace easy {

// Pages in Redis, and the fresh ones in memory too. The right to build a page is a lease inside its key, so
// whatever else writes or deletes the key ends it. Those who want one page on this node ask Redis together.
// Recall() is for any thread, and all else for the event thread.
class PageCache final : private RedisObserver {
 public:
  using Body = std::shared_ptr<const std::string>;
  struct Reader {
    Milliseconds buildTime;
    TimePoint patience;  // until when it waits for another's build
    bool wantsRefresh;
    std::function<void(const Easy_Page&)> done;
  };

  PageCache(Services& services, RateLimiter& limiter, Rankings& rankings);

  static Easy_Page Hit(std::string_view body) { return {sizeof(Easy_Page), Text("hit"), Text(body)}; }

  // Null unless memory has the page, and it is fresh.
  Body Recall(std::string_view key) { return fFresh.Find(key, Hash(key)).value_or(nullptr); }
  // The reader may be answered before this returns.
  void Get(std::string key, Reader reader);

  // Each must be called in the turn of `call`, whose key is the page's. A page without a TTL is given up.
  void EndBuild(const Call& call, const Easy_PutPage_Params& page, std::function<void(Result<bool>)> done);
  void Invalidate(const Call& call, StatusCallback done);

  int64_t CachedBytes() const { return fFresh.Bytes(); }
  void Reconfigure() { fFresh.Reconfigure(); }
  // Once the router is closed: answers those who wait.
  void Close() { OnForgotten(); }

 private:
  // The readers of one page.
  struct Queue {
    std::vector<Reader> asking;   // Redis's next reply is for them
    std::vector<Reader> waiting;  // they came later than that request, or wait for a build
    TimePoint alarm = TimePoint::max();
  };

  void OnKeyChanged(std::string_view key) override;
  void OnForgotten() override;

  void Enqueue(const std::string& key, Reader reader);
  void SetAlarm(const std::string& key, Queue& queue, TimePoint when);
  TimePoint RingAlarms();
  void Ask(const std::string& key, Queue& queue);
  void Answer(const std::string& key, const std::string& lease, const Result<Reply>& reply);
  void OnWritten(const Call& call);

  Services& fServices;
  RateLimiter& fLimiter;
  Rankings& fRankings;
  Batcher fGetter;
  Batcher fEnder;
  TrackedCache<Body> fFresh;
  int64_t fLeases = 0;
  std::unordered_map<std::string, Queue> fQueues;
  // When to ask Redis again. A queue that is asking has none.
  std::set<std::pair<TimePoint, std::string>> fAlarms;
  FunctionTask fAlarmClock;
};

}  // namespace easy
