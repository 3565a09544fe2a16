#pragma once

#include <set>
#include <string>

#include "module/core/Batcher.h"
#include "module/roles/Services.h"

namespace easy {

// The devices that this run holds, as a sorted set that other nodes page through. It has one writer
// and goes whole, so nobody prunes it. Readers check each record, so removals can be lazy.
//
// All members score 0, which sorts them by name. The empty member's score is a fence that falls with
// each removal sent: a removal that arrives after a later addition is refused. Event thread only.
class RecordIndex {
 public:
  explicit RecordIndex(Services& services);

  void Add(std::string_view recordKey, TimePoint deadline, ReplyCallback done);
  void Remove(std::string_view recordKey);

  // On one server, the script that writes records can add them too, which list_records.lua describes. Say
  // which it will, give it its part, and pass on word that it found no index.
  bool MayJoinWrites() const { return fExists && fServices.router.SpansSlots(); }
  void Spare(std::string_view recordKey);
  void Introduce(Batcher::Input& input) const;
  void NoteMissing();

  // Follows a change of the TTLs.
  void Reconfigure();
  // Leaves the index as it is, for whoever sweeps up after this run. Nothing may be added afterwards.
  void Abandon() { fAbandoned = true; }
  // Deletes it after all, and tells whether that is over. Ask until it is.
  bool Drop();

 private:
  Milliseconds Life() const { return fServices.settings.deviceTtl + fServices.settings.nodeTtl; }
  std::string_view MemberOf(std::string_view recordKey) const;
  void OnAdded(const Result<Reply>& result);
  TimePoint Maintain();
  void SendRemovals();

  Services& fServices;
  const std::string fKey;
  const Script fRemoval;
  Batcher fAdditions;
  int64_t fFence = -1;
  std::set<std::string, std::less<>> fDoomed;
  bool fExists = false;
  bool fRemoving = false;
  bool fAbandoned = false;
  bool fDropping = false;
  TimePoint fKeptAliveAt;
  FunctionTask fMaintainer;
};

}  // namespace easy
