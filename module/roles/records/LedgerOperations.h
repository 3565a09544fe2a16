// The three things that a Ledger does to a lease in Redis. Each runs in the key's turn, so only one
// at a time has the lease. Each is made with `new`, and deletes itself.
#pragma once

#include "module/roles/records/Ledger.h"

namespace easy {

class Ledger::Operation {
 public:
  virtual ~Operation() = default;
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;

 protected:
  Operation(Ledger& ledger, const Call& call);

  // Adds the record to the index, side by side with the rest of the operation.
  void List();
  // Takes in what Redis made of a write, or of a goodbye. The second tells whether a record was removed.
  void NoteWritten(const RecordStore::Verdict& verdict, bool wasExpected);
  bool NoteParting(Farewell& farewell, const Result<Reply>& result);
  // Ends one part. After the last, the lease is reviewed and Report() runs.
  void Finish(const Status& status, bool isMainPart = true);
  virtual void Report(const Status& status) = 0;

  Ledger& fLedger;
  Lease& fLease;
  const TimePoint fArrival;
  const TimePoint fDeadline;

 private:
  int fParts = 1;
  Status fStatus;
};

// A record that a caller has just heard.
class Ledger::Putting final : public Operation {
 public:
  Putting(Ledger& ledger, const Call& call, const Record& record,
          std::function<void(const Result<Written>&)> done);

  void Start();

 private:
  void WriteAndList(RecordIndex& index);
  void Write(RecordStore::Mode mode);
  void OnWritten(const Result<Reply>& result);
  void OnRefused(const RecordStore::Verdict& verdict);
  bool WasOvertakenBy(const Claim& stored) const;
  void Hold(bool isStored);
  void Report(const Status& status) override;

  std::shared_ptr<const Terms> fTerms;
  SmallText fLast;
  const uint64_t fFingerprint;
  std::function<void(const Result<Written>&)> fDone;
  const TimePoint fExpiry = fArrival + fLedger.fKind.ttl;
  Claim fClaim;
  bool fIsNewSession = false;
  bool fIsNews = false;
  bool fIsExpected = false;  // to be in Redis already
  bool fWasDoubted = false;
  bool fWasAbsent = false;
};

// A caller's goodbye.
class Ledger::Ending final : public Operation {
 public:
  Ending(Ledger& ledger, const Call& call, std::function<void(const Result<bool>&)> done)
      : Operation(ledger, call), fDone(std::move(done)) {}

  void Start(std::string_view session, std::string_view holder);

 private:
  void Send(Farewell& farewell);
  void Report(const Status& status) override;

  std::function<void(const Result<bool>&)> fDone;
  bool fRemoved = false;
};

// Brings Redis in line with the lease: repeats a goodbye, or renews, rewrites or gives up the record.
class Ledger::Upkeep final : public Operation {
 public:
  static std::unique_ptr<Call> MakeCall(Ledger& ledger, Lane& lane);

 private:
  class Turn;

  Upkeep(Ledger& ledger, Turn& turn);

  void Start();
  void Repeat(Farewell& farewell);
  void Lapse();
  void OnRenewed(const Result<Reply>& result);
  void Write();
  void OnWritten(const Result<Reply>& result);
  void Fail(const Status& failure);
  void Report(const Status& status) override;

  Turn& fTurn;
  const TimePoint fExpiry = std::max(fLease.heardAt + fLedger.fKind.ttl, fLease.storedUntil);
};

}  // namespace easy
