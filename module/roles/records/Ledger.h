#pragma once

#include <array>

#include "module/roles/records/LeaseTable.h"
#include "module/roles/records/RecordIndex.h"

namespace easy {

// A record has come to be in Redis, has passed to another holder, or has gone. One node alone learns of each.
struct RecordChange {
  enum Kind { kBegan, kMoved, kEnded };

  Kind kind;
  std::string_view key;
  std::string_view holder;
  std::string_view formerHolder;
};

// What sets devices, streams and nodes apart.
struct RecordKind {
  std::string_view holderField;
  Args otherFields;
  const Milliseconds& ttl;
  RecordIndex* index = nullptr;
  // Whether an old server is alive that may overwrite such records. If not set, one always may.
  std::function<bool()> hasOldWriter;
  // If set, a superseded session may come back unless this says that the new holder is alive.
  std::function<bool(std::string_view holder)> isAlive;
  std::function<void(std::string_view key, std::string_view last)> onSuperseded;
  std::function<void(const RecordChange&)> onChange;
};

// What a record says. Its views need last only as long as Put() runs.
struct Record {
  std::string_view session;  // none: this is a new one
  std::string_view holder;   // as in Terms
  Args values;
  std::string_view last;
  uint64_t fingerprint = 0;  // of all that and the key, for Hear()
};

// The records of one kind that this node has been told of. It writes them under their claims, renews
// them in batches, and writes them again when Redis may have lost them. What it is told counts even
// when Redis is out of reach. Hear() is for any thread, and all else for the event thread.
class Ledger final : private RedisObserver {
 public:
  struct Written {
    bool isNews;     // this node did not know that the holder had it
    bool wasAbsent;  // from Redis
  };

  Ledger(Services& services, RecordKind kind);

  // Both must be called in the turn of `call`, for its key.
  void Put(const Call& call, const Record& record, std::function<void(const Result<Written>&)> done);
  // Without a session, ends whatever `holder` has. Tells whether a record was removed.
  void End(const Call& call, std::string_view session, std::string_view holder,
           std::function<void(const Result<bool>&)> done);

  // Takes a heartbeat that repeats a confirmed record whose renewal is not due.
  bool Hear(uint64_t keyHash, uint64_t fingerprint) { return fLeases.Hear(keyHash, fingerprint); }

  // The last field of the record, if this node holds it.
  std::optional<std::string_view> LastFieldOf(std::string_view key) const;
  int64_t Held() const { return fHeld; }
  RecordStore& Store() { return fStore; }

  // Has the next heartbeat of each record written, and so given a new TTL.
  void RouseAll() { fLeases.RouseAll(); }
  // Deletes the records that this node holds, as many as it can `until` then. Their sessions may register
  // again.
  void Withdraw(TimePoint until);
  bool HasNothingDue() const { return !fLeases.IsRinging() && fFirstTries.IsIdle() && fRetries.IsIdle(); }
  // Nothing is left to write, or writing fails, or the time for it is over.
  bool IsSettled() const;

 private:
  class Operation;
  class Putting;
  class Ending;
  class Upkeep;

  // Leases that are due for upkeep.
  struct Lane {
    bool IsIdle() const { return due.GetLength() == 0 && underWay == 0; }

    OSQueue<Lease> due;
    size_t underWay = 0;
  };

  void OnForgotten() override;
  void OnNotice(std::string_view message) override;

  std::shared_ptr<const Terms> Share(std::string_view holder, const Args& values);
  void Review(Lease& lease);
  void Release(Lease& lease);
  void Lapse(Lease& lease);
  void Forget(Lease& lease);
  void Supersede(Lease& lease);
  void Tell(const RecordChange& change) const;
  TimePoint StartUpkeep();
  void StartUpkeep(Lane& lane);
  void OnUpkeepEnded(Lane& lane, const Status& status);

  Services& fServices;
  const RecordKind fKind;
  RecordStore fStore;
  LeaseTable fLeases;
  std::array<std::shared_ptr<const Terms>, 256> fRecentTerms;  // by their hash
  int64_t fHeld = 0;

  // Only the retries pause after a failure, so a master that is down holds up no other's records.
  Lane fFirstTries;
  Lane fRetries;
  TimePoint fPausedUntil;
  TimePoint fLastUpkeep = TimePoint::max();
  FunctionTask fKeeper;
};

}  // namespace easy
