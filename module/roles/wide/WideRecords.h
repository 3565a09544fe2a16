#pragma once

#include "EasyWideRecords.h"
#include "module/core/Batcher.h"
#include "module/roles/TrackedCache.h"

namespace easy {

// Records that Redis holds as one string each, so that a read costs it the same whatever the number of
// fields. A script changes fields in place. Recall() is for any thread, and all else for the event thread.
class WideRecords {
 public:
  // As WideFormat.h describes it. Null when there is no such record.
  using Value = std::shared_ptr<const std::string>;
  struct Found {
    std::vector<Value> values;  // one for each key
    bool isFromMemory = true;
  };

  explicit WideRecords(Services& services);

  std::optional<Value> Recall(std::string_view key, uint64_t hash) { return fCache.Find(key, hash); }
  // `done` may run before this returns.
  void Read(std::vector<std::string> keys, TimePoint deadline, std::function<void(Result<Found>)> done);

  // Both must be called in the turn of `call`, whose key is the record's. A write gives the new version.
  void Write(const Call& call, const Easy_WriteRecord_Params& record, bool keepsOtherFields,
             std::function<void(Result<int64_t>)> done);
  void Delete(const Call& call, ReplyCallback done);

  int64_t CachedBytes() const { return fCache.Bytes(); }
  void Reconfigure() { fCache.Reconfigure(); }

 private:
  using Ticket = TrackedCache<Value>::Ticket;
  struct Miss {
    size_t index;
    std::string key;
    uint64_t hash;
    Ticket ticket;
  };

  Value Learn(const Miss& miss, std::string_view stored);

  Services& fServices;
  Batcher fWriter;
  TrackedCache<Value> fCache;
};

}  // namespace easy
