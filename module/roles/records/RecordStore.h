#pragma once

#include "module/roles/records/History.h"
#include "module/roles/records/RecordIndex.h"

namespace easy {

// The part of a record that many have alike.
struct Terms {
  std::string holder;  // the value of its first field: the node that has the thing
  Args values;         // of the next fields, up to the last one, which sets the record apart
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
    enum Kind { kCreated, kReplaced, kRepeated, kEnded, kPassed, kBehind, kMoved, kNoIndex };

    explicit Verdict(Reply reply);
    bool IsWritten() const { return kind <= kRepeated; }

    Kind kind;
    std::optional<Claim> stored;  // the claim in Redis, when it is not the one that was sent
    std::string_view holder;      // of a record that stands in the way, or that another had before
  };

  // What End() came to.
  struct Parting {
    enum Kind { kKept, kRemoved, kAbsent, kHeardLater };

    explicit Parting(Reply reply);

    Kind kind;
    std::string_view detail;  // the holder of what was removed, or the claim that was heard later
  };

  enum Renewal { kRenewed, kNotAsWritten, kTakenByOldServer };

  RecordStore(Services& services, std::string_view holderField, const Args& otherFields,
              const RecordIndex* index);

  struct Draft {
    std::string_view key;
    const Claim& claim;
    Mode mode;
    const Terms& terms;
    std::string_view last;
    TimePoint expiry;
    bool joinsIndex = false;  // see RecordIndex::MayJoinWrites()
  };
  void Write(const Draft& draft, TimePoint deadline, ReplyCallback done);
  // The reply is a Renewal. Leaving out `holder` spares Redis the check for an old server's write.
  void Renew(std::string_view key, const Claim& claim, std::string_view holder, TimePoint expiry,
             TimePoint deadline, ReplyCallback done);
  void End(std::string_view key, const Farewell& farewell, TimePoint deadline, ReplyCallback done);
  // Deletes what the run `writer` has left, if it is still there. Its session may come back. Of all the
  // nodes that ask within `memory`, the reply is 1 for one alone, and for none if the record went otherwise.
  void Lapse(std::string_view key, std::string_view writer, std::string_view holder, Milliseconds memory,
             TimePoint deadline, ReplyCallback done);

 private:
  const Keys& fKeys;
  const std::string& fWriter;
  Args fTerms;  // only to reuse its memory
  const Args fWriteHead;
  Batcher fWrites;
  Batcher fIndexedWrites;
  Batcher fRenewals;
  Batcher fEndings;
  Batcher fLapses;
};

}  // namespace easy
