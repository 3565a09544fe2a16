#pragma once

#include "module/core/Batcher.h"
#include "module/roles/Services.h"
#include "module/roles/records/Claim.h"

namespace easy {

// What a record says.
struct Content {
  std::string holder;  // the value of its first field: the node that has the thing
  Args values;         // of the next fields, which many records have alike
  std::string last;    // of the last field, which sets it apart
};

// The owner-checked operations on one kind of record in Redis. It remembers nothing. Event thread only.
class RecordStore {
 public:
  enum class Mode : char {
    kPlain = 'p',
    kYield = 'y',  // leave alone a record that an old server has written since ours was lost
    kInsist = 'i'  // although this session has been superseded
  };

  // What Write() came to.
  struct Verdict {
    enum Kind { kCreated, kReplaced, kEnded, kPassed, kBehind, kMoved };

    explicit Verdict(Reply reply);
    bool IsWritten() const { return kind <= kReplaced; }

    Kind kind;
    std::optional<Claim> stored;  // the claim in Redis, when it is not the one that was sent
    std::string_view holder;      // of a record that stands in the way
  };

  enum Renewal { kRenewed, kNotAsWritten, kTakenByOldServer };

  RecordStore(Services& services, std::string_view holderField, const Args& otherFields);

  void Write(std::string_view key, const Claim& claim, Mode mode, const Content& content, TimePoint expiry,
             TimePoint deadline, ReplyCallback done);
  // The reply is a Renewal. Leaving out `holder` spares Redis the check for an old server's write.
  void Renew(std::string_view key, const Claim& claim, std::string_view holder, TimePoint expiry,
             TimePoint deadline, ReplyCallback done);
  // The reply is 1 if the record was deleted, 0 if not, or the claim of a later write by `holder`.
  void End(std::string_view key, const Claim& claim, std::string_view holder,
           std::optional<TimePoint> tombstoneExpiry, TimePoint deadline, ReplyCallback done);

 private:
  const Keys& fKeys;
  const std::string& fWriter;
  Args fTerms;  // only to reuse its memory
  Batcher fWrites;
  Batcher fRenewals;
  Batcher fEndings;
};

}  // namespace easy
