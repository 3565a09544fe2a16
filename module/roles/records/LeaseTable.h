#pragma once

#include <tsl/robin_set.h>

#include <array>
#include <atomic>
#include <map>

#include "module/roles/records/Lease.h"
#include "os/Hash.h"
#include "os/OSMutex.h"

namespace easy {

// Owns the leases, and rings their alarms. Hear() is for any thread, and all else for the event thread.
class LeaseTable {
 public:
  LeaseTable(EventThread& thread, std::function<void(Lease&)> onAlarm);

  // Takes a heartbeat, if a quiet lease has this fingerprint, which must cover the key too.
  bool Hear(uint64_t keyHash, uint64_t fingerprint);
  // Lets Hear() take heartbeats until `until`...
  void Quieten(Lease& lease, TimePoint until);
  // ...or no longer, and brings `heardAt` up to date. A lease that DoubtAll() has yet to reach is doubted
  // now.
  void Rouse(Lease& lease);
  // Hear() takes no more heartbeats of a lease until it is quietened again.
  void RouseAll();
  // Redis may have lost anything. No lease is quiet from now on, and all alarms ring.
  void DoubtAll();
  // Some thousands at a time: a visit to each of a million leases would hold the thread for a second.
  void RingAll();
  bool IsRinging() const { return !fAlarms.empty() && fAlarms.begin()->first <= Now(); }

  Lease* Find(std::string_view key) const;
  Lease& Obtain(std::string_view key, uint64_t keyHash);
  void Erase(Lease& lease);

  // Replaces the lease's alarm with one that rings up to `slack` late, together with others.
  void SetAlarm(Lease& lease, TimePoint when, Milliseconds slack);

 private:
  // All that a heartbeat needs is here, so in a large fleet it misses the processor's caches only once.
  struct Entry {
    std::unique_ptr<Lease> lease;
    mutable uint64_t print = 0;  // the lease's fingerprint plus its era
    mutable TimePoint quietUntil;
    mutable TimePoint heardAt;
  };
  struct KeyHash {
    size_t operator()(const Entry& entry) const { return Hash(entry.lease->key); }
  };
  struct Matches {
    using is_transparent = void;
    bool operator()(const Entry& entry, uint64_t print) const { return entry.print == print; }
    bool operator()(const Entry& entry, std::string_view key) const { return entry.lease->key == key; }
    bool operator()(const Entry& entry, const Entry& other) const { return entry.lease == other.lease; }
  };
  // One table of a million would take tens of milliseconds to grow.
  struct alignas(64) Part {
    mutable OSMutex mutex;  // the event thread takes it only to write, and for a quiet lease's `heardAt`
    tsl::robin_set<Entry, KeyHash, Matches, std::allocator<Entry>, /*StoreHash=*/true> entries;
  };

  static size_t PartOf(uint64_t keyHash) { return keyHash >> 58; }
  const Entry* Find(std::string_view key, uint64_t keyHash) const;
  TimePoint Ring();

  std::array<Part, 64> fParts;
  std::atomic<Lease::Era> fEra = 0;
  std::map<TimePoint, OSQueue<Lease>> fAlarms;
  std::function<void(Lease&)> fOnAlarm;
  FunctionTask fRinger;
};

}  // namespace easy
