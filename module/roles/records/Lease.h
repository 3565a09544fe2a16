#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "module/roles/records/RecordStore.h"
#include "os/OSQueue.h"

namespace easy {

// A goodbye, remembered for as long as the record that it ended could have lived.
struct Farewell {
  Claim claim;
  std::string holder;
  std::optional<TimePoint> tombstoneExpiry;
  bool isConfirmed = false;
};

// What this node knows about one key: the record that it keeps alive there, and those that ended.
struct Lease {
  static constexpr size_t kRememberedSessions = 16;
  enum Listing : uint8_t { kUnlisted, kPerhapsListed, kListed };

  explicit Lease(std::string_view recordKey) : key(recordKey) {}

  // The wall clock as it was at `when`, raised above `floor` and above all that it gave before.
  int64_t Tick(TimePoint when, int64_t floor = 0) {
    const auto age = std::chrono::duration_cast<std::chrono::microseconds>(Now() - when);
    return clock = std::max({WallMicroseconds() - age.count(), clock + 1, floor + 1});
  }

  bool IsOver(uint64_t sessionHash) const { return std::ranges::find(past, sessionHash) != past.end(); }
  void MarkOver(uint64_t sessionHash) {
    if (sessionHash == Claim::kAnonymous || IsOver(sessionHash)) return;
    if (past.size() == kRememberedSessions) past.erase(past.begin());
    past.push_back(sessionHash);
  }

  // LeaseTable's lock guards these while the lease is quiet, as heartbeats then come on any thread.
  uint64_t quietFingerprint = 0;
  TimePoint quietUntil;
  TimePoint heardAt;

  const std::string key;
  bool isHeld = false;
  bool isBusy = false;     // an operation is under way, and will settle the lease when it ends
  bool isDoubted = false;  // Redis may not have the record as we wrote it
  bool hasFailed = false;  // in its last operation
  bool isStored = false;   // Redis confirmed `claim`, at one time
  Listing listing = kUnlisted;
  std::string session;
  Content content;
  uint64_t fingerprint = 0;
  Claim claim;
  TimePoint claimedAt;    // when claim.heard was
  TimePoint storedUntil;  // when the record expires in Redis

  int64_t clock = 0;
  std::vector<uint64_t> past;  // sessions that may not come back
  std::unique_ptr<Farewell> farewell;
  TimePoint rememberUntil;  // when not held

  OSQueueElem<Lease> alarm{this};
  OSQueueElem<Lease> due{this};
};

}  // namespace easy
