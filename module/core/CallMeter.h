#pragma once

#include <array>
#include <atomic>

#include "module/core/Responder.h"
#include "os/Clock.h"

namespace easy {

// How the calls of one role have ended since the start, but for the hits that CallLog::CountHit() has.
// CountRefusal() is for any thread, and all else for the event thread.
class CallMeter {
 public:
  static constexpr std::array<int64_t, 14> kBoundsUs = {100,     250,     500,       1'000,    2'500,
                                                        5'000,   10'000,  25'000,    50'000,   100'000,
                                                        250'000, 500'000, 1'000'000, 5'000'000};

  // A call that failed on its caller's thread.
  void CountRefusal(QTSS_Error error) { fRefusals[CodeOf(error)].fetch_add(1, std::memory_order_relaxed); }
  // One that ran on the event thread.
  void Count(QTSS_Error error, bool isCacheHit, TimePoint::duration duration) {
    const int64_t micros = std::chrono::ceil<std::chrono::microseconds>(duration).count();
    ++fBuckets[std::ranges::lower_bound(kBoundsUs, micros) - kBoundsUs.begin()];
    ++fEndings[CodeOf(error)];
    ++fTimed;
    fTotalUs += micros;
    if (isCacheHit) ++fCacheHits;
  }

  int64_t Endings(size_t code) const { return fEndings[code] + fRefusals[code].load(); }
  int64_t CacheHits() const { return fCacheHits; }
  int64_t Timed() const { return fTimed; }
  int64_t TotalUs() const { return fTotalUs; }
  // The timed calls between the bound before this one, and this one.
  int64_t InBucket(size_t bound) const { return fBuckets[bound]; }

 private:
  std::array<std::atomic<int64_t>, kErrors.size()> fRefusals{};
  std::array<int64_t, kErrors.size()> fEndings{};
  std::array<int64_t, kBoundsUs.size() + 1> fBuckets{};
  int64_t fCacheHits = 0;
  int64_t fTimed = 0;
  int64_t fTotalUs = 0;
};

}  // namespace easy
