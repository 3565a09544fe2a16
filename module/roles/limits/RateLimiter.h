#pragma once

#include "EasyRateLimits.h"
#include "module/core/Batcher.h"
#include "module/core/LocalCache.h"
#include "module/roles/Services.h"

namespace easy {

// Counts calls in windows that Redis times, and remembers the keys that are used up until their windows
// close. Recall() is for any thread, and all else for the event thread.
class RateLimiter final : private RedisObserver {
 public:
  using Verdict = Easy_RateLimit_Result;
  struct Rule {
    int64_t limit;
    Milliseconds window;
  };

  explicit RateLimiter(Services& services);

  // The refusal, if memory knows that the key is used up.
  std::optional<Verdict> Recall(std::string_view key, Rule rule);
  // Counts one call, or lets it through uncounted if Redis fails. `done` may run before this returns.
  void Take(std::string key, Rule rule, TimePoint deadline, std::function<void(const Verdict&)> done);

  int64_t CachedBytes() const { return fUsedUp.Bytes(); }
  void Reconfigure();

 private:
  struct UsedUp {
    int64_t count;
    Milliseconds window;
    TimePoint reopening;  // at the latest
  };

  void OnForgotten() override { fUsedUp.Clear(); }

  Services& fServices;
  Args fRule;  // only to reuse its memory
  Batcher fCounter;
  LocalCache<UsedUp> fUsedUp;
};

}  // namespace easy
