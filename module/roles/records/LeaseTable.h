#pragma once

#include <tsl/robin_set.h>

#include <map>

#include "module/roles/records/Lease.h"
#include "os/Hash.h"
#include "os/OSMutex.h"

namespace easy {

// Owns the leases, and rings their alarms. Hear() is for any thread, and all else for the event thread.
class LeaseTable {
 public:
  LeaseTable(EventThread& thread, std::function<void(Lease&)> onAlarm);

  // Takes a heartbeat, if the lease is quiet and has this fingerprint.
  bool Hear(std::string_view key, uint64_t keyHash, uint64_t fingerprint);
  // Lets Hear() take heartbeats until `until`...
  void Quieten(Lease& lease, TimePoint until);
  // ...or no longer, after which `heardAt` is the event thread's. A lease that DoubtAll() has yet to
  // reach is doubted now.
  void Rouse(Lease& lease);
  // Redis may have lost anything. No lease is quiet from now on, and all alarms ring, some thousands at a
  // time.
  void DoubtAll();

  Lease* Find(std::string_view key) const;
  Lease& Obtain(std::string_view key);
  void Erase(Lease& lease);
  std::vector<Lease*> All() const;

  // Replaces the lease's alarm with one that rings up to `slack` late, together with others.
  void SetAlarm(Lease& lease, TimePoint when, Milliseconds slack);

 private:
  static std::string_view KeyOf(std::string_view key) { return key; }
  static std::string_view KeyOf(const std::unique_ptr<Lease>& lease) { return lease->key; }
  struct KeyHash {
    size_t operator()(const auto& value) const { return Hash(KeyOf(value)); }
  };
  struct SameKey {
    using is_transparent = void;
    bool operator()(const auto& left, const auto& right) const { return KeyOf(left) == KeyOf(right); }
  };

  TimePoint Ring();

  OSMutex fMutex;  // the event thread takes it only to write
  tsl::robin_set<std::unique_ptr<Lease>, KeyHash, SameKey, std::allocator<std::unique_ptr<Lease>>,
                 /*StoreHash=*/true>
      fLeases;
  uint32_t fEra = 0;
  std::map<TimePoint, OSQueue<Lease>> fAlarms;
  std::function<void(Lease&)> fOnAlarm;
  FunctionTask fRinger;
};

}  // namespace easy
