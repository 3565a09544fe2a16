#pragma once

#include <algorithm>
#include <memory>

#include "module/roles/records/History.h"
#include "module/roles/records/RecordStore.h"
#include "os/OSQueue.h"
#include "os/SmallText.h"

namespace easy {

// What this node knows about one key: the record that it keeps alive there, and those that ended.
// There is one for each device, so every byte counts.
struct Lease {
  enum Listing : uint8_t { kUnlisted, kPerhapsListed, kListed };
  using Era = uint16_t;  // may wrap, as every lease catches up within moments

  Lease(std::string_view recordKey, Era firstEra) : key(recordKey), era(firstEra) {}

  // The wall clock as it was at `when`, raised above `floor` and above all that it gave before.
  int64_t Tick(TimePoint when, int64_t floor = 0) {
    const auto age = std::chrono::duration_cast<std::chrono::microseconds>(Now() - when);
    return clock = std::max({WallMicroseconds() - age.count(), clock + 1, floor + 1});
  }

  History& Remember(TimePoint until) {
    rememberUntil = std::max(rememberUntil, until);
    if (!history) history = std::make_unique<History>();
    return *history;
  }

  const SmallText key;
  uint64_t fingerprint = 0;
  TimePoint heardAt;  // while the lease is quiet, LeaseTable may know of a later heartbeat
  Era era;            // LeaseTable's, when the lease last caught up with it

  bool isHeld = false;
  bool isDoubted = false;    // Redis may not have the record as we wrote it
  bool isStored = false;     // Redis confirmed `claim`, at one time
  bool isLapsing = false;    // it was let go without a goodbye, and Redis has yet to hear
  bool mayBeUntold = false;  // a write whose outcome is unknown may have begun the record
  bool isQuiet : 1 = false;
  bool isBusy : 1 = false;     // an operation is under way, and will settle the lease when it ends
  bool hasFailed : 1 = false;  // in its last operation
  Listing listing : 2 = kUnlisted;
  std::shared_ptr<const Terms> terms;
  SmallText last;
  Claim claim;
  TimePoint claimedAt;    // when claim.heard was
  TimePoint storedUntil;  // when the record expires in Redis

  int64_t clock = 0;
  std::unique_ptr<History> history;
  TimePoint rememberUntil;  // the history, and the lease too when it is not held

  OSQueueElem<Lease> alarm{this};
  OSQueueElem<Lease> due{this};
};

}  // namespace easy
