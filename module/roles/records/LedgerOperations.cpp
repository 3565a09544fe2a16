#include "module/roles/records/LedgerOperations.h"

#include "module/redis/Refusal.h"
namespace easy {
namespace {

using Mode = RecordStore::Mode;
using Verdict = RecordStore::Verdict;

constexpr Milliseconds kPromptCall{100};

uint64_t HashOfSession(std::string_view session) {
  return session.empty() ? Claim::kAnonymous : Hash(session) | 1;
}

Status Superseded() {
  return {Status::kSuperseded, "this session has ended, or a newer one has taken over; start a new session"};
}

}  // namespace

Ledger::Operation::Operation(Ledger& ledger, const Call& call)
    : fLedger(ledger),
      fLease(ledger.fLeases.Obtain(call.Key())),
      fArrival(call.Arrival()),
      fDeadline(call.Deadline()) {
  fLease.isBusy = true;
  ledger.fLeases.Rouse(fLease);
}

void Ledger::Operation::List() {
  if (fLedger.fKind.index == nullptr || std::exchange(fLease.listing, Lease::kListed) == Lease::kListed)
    return;
  ++fParts;
  fLedger.fKind.index->Add(fLease.key, fDeadline, [this](const Result<Reply>& result) {
    if (result.Ok()) return Finish({});
    fLease.listing = Lease::kPerhapsListed;
    fLease.isDoubted = true;
    Finish({Status::kOutcomeUnknown, result.GetStatus().Message()}, /*isMainPart=*/false);
  });
}

void Ledger::Operation::Finish(const Status& status, bool isMainPart) {
  if (!status.Ok() && (isMainPart || fStatus.Ok())) fStatus = status;
  if (--fParts > 0) return;
  const std::unique_ptr<Operation> self(this);
  fLease.isBusy = false;
  fLease.hasFailed = !fStatus.Ok();
  fLedger.Review(fLease);
  Report(fStatus);
}

void Ledger::Putting::Start() {
  const uint64_t session = HashOfSession(fRecord.session);
  if (fLease.IsOver(session)) return Finish(Superseded());
  fIsNewSession = !fLease.isHeld || session != fLease.claim.session || session == Claim::kAnonymous;
  fIsNews =
      !fLease.isHeld || session != fLease.claim.session || fRecord.content.holder != fLease.content.holder;
  fWasDoubted = std::exchange(fLease.isDoubted, false);
  fIsExpected = fLease.isHeld && !fWasDoubted && fArrival < fLease.storedUntil;
  const int64_t now = fLease.Tick(fArrival);
  fClaim = {.stamp = fIsNewSession ? now : fLease.claim.stamp, .session = session, .heard = now};
  Write(Mode::kPlain);
  List();
}

void Ledger::Putting::Write(Mode mode) {
  fLedger.fStore.Write(fLease.key, fClaim, mode, fRecord.content, fExpiry, fDeadline,
                       [this](const Result<Reply>& result) { OnWritten(result); });
}

void Ledger::Putting::OnWritten(const Result<Reply>& result) {
  if (!result.Ok()) {
    fLease.isDoubted = true;
    if (!Refusal::IsWrongType(result.GetStatus())) Hold(/*isStored=*/false);
    return Finish(result.GetStatus());
  }
  const Verdict verdict(*result);
  if (!verdict.IsWritten()) return OnRefused(verdict);
  fClaim = verdict.stored.value_or(fClaim);
  fWasLost = fIsExpected && verdict.kind == Verdict::kCreated;
  Hold(/*isStored=*/true);
  Finish({});
}

// Only a caller who is still waiting may raise a claim, so a write that arrives late never wins by it.
void Ledger::Putting::OnRefused(const Verdict& verdict) {
  const auto& isAlive = fLedger.fKind.isAlive;
  const bool mayReturn = isAlive && verdict.kind != Verdict::kEnded && !isAlive(verdict.holder);
  if (verdict.kind == Verdict::kMoved && verdict.stored) {
    fClaim.heard = fLease.Tick(fArrival, verdict.stored->heard);
    return Write(Mode::kPlain);
  }
  if ((verdict.kind == Verdict::kBehind && verdict.stored &&
       (mayReturn || (fIsNewSession && !WasOvertakenBy(*verdict.stored)))) ||
      (verdict.kind == Verdict::kPassed && mayReturn)) {
    fClaim.stamp = fClaim.heard = fLease.Tick(fArrival, verdict.stored.value_or(Claim()).stamp);
    return Write(mayReturn ? Mode::kInsist : Mode::kPlain);
  }
  fLease.isDoubted = fLease.isDoubted || fWasDoubted;
  if (fLease.isHeld && fLease.claim.session == fClaim.session) fLedger.Supersede(fLease);
  Finish(Superseded());
}

// A higher stamp is put down to another node's clock, unless it dates from while this call was held up.
bool Ledger::Putting::WasOvertakenBy(const Claim& stored) const {
  return Now() - fArrival > kPromptCall && stored.stamp <= WallMicroseconds();
}

void Ledger::Putting::Hold(bool isStored) {
  if (fLease.isHeld && fLease.claim.session != fClaim.session) fLedger.Supersede(fLease);
  if (!std::exchange(fLease.isHeld, true)) ++fLedger.fHeld;
  fLease.session = std::move(fRecord.session);
  fLease.content = std::move(fRecord.content);
  fLease.fingerprint = fRecord.fingerprint;
  fLease.claim = fClaim;
  fLease.clock = std::max(fLease.clock, fClaim.stamp);
  fLease.claimedAt = fLease.heardAt = fArrival;
  fLease.isStored = isStored;
  fLease.storedUntil = isStored ? fExpiry : TimePoint();
  if (isStored) fLease.farewell.reset();
}

void Ledger::Putting::Report(const Status& status) {
  fDone(status.Ok() ? Result<Written>({.isNews = fIsNews, .wasLost = fWasLost}) : status);
}

void Ledger::Ending::Start(std::string_view session, std::string_view holder) {
  Claim claim{.session = HashOfSession(session), .heard = fLease.Tick(fArrival)};
  if (fLease.isHeld &&
      (session.empty() ? fLease.content.holder == holder : fLease.claim.session == claim.session)) {
    claim.stamp = fLease.claim.stamp;
    fLedger.Release(fLease);
  } else if (fLease.farewell && fLease.farewell->claim.session == claim.session &&
             fLease.farewell->holder == holder) {
    claim.stamp = fLease.farewell->claim.stamp;
  } else if (fLease.farewell && !fLease.farewell->isConfirmed && fLease.farewell->claim.stamp != 0) {
    claim.stamp = fLease.farewell->claim.stamp + 1;  // this goodbye does the work of the one that it replaces
  }
  fLease.MarkOver(claim.session);
  fLease.rememberUntil = Now() + fLedger.fKind.ttl;
  fLease.farewell =
      std::make_unique<Farewell>(Farewell{claim, std::string(holder), fLease.rememberUntil, true});
  Send();
}

void Ledger::Ending::Send() {
  Farewell& farewell = *fLease.farewell;
  fLedger.fStore.End(fLease.key, farewell.claim, farewell.holder, farewell.tombstoneExpiry, fDeadline,
                     [this](const Result<Reply>& result) {
                       if (!result.Ok()) fLease.farewell->isConfirmed = false;
                       if (const auto later = result.Ok() ? Claim::Parse(result->Text()) : std::nullopt) {
                         fLease.farewell->claim.heard = fLease.Tick(fArrival, later->heard);
                         return Send();
                       }
                       fRemoved = result.Ok() && result->Integer() == 1;
                       if (fRemoved) fLease.isDoubted = true;  // a session that is held here may be older
                       Finish(result.GetStatus());
                     });
}

void Ledger::Ending::Report(const Status& status) { fDone(status.Ok() ? Result<bool>(fRemoved) : status); }

class Ledger::Upkeep::Turn final : public Call {
 public:
  Turn(Ledger& ledger, Lane& lane) : fLedger(ledger), fLane(lane) {}
  void Conclude(const Status& status) {
    fLedger.OnUpkeepEnded(fLane, status);
    End(status);
  }

 private:
  void Run() override { (new Upkeep(fLedger, *this))->Start(); }

  Ledger& fLedger;
  Lane& fLane;
};

std::unique_ptr<Call> Ledger::Upkeep::MakeCall(Ledger& ledger, Lane& lane) {
  return std::make_unique<Turn>(ledger, lane);
}

Ledger::Upkeep::Upkeep(Ledger& ledger, Turn& turn) : Operation(ledger, turn), fTurn(turn) {}

void Ledger::Upkeep::Start() {
  RecordStore& store = fLedger.fStore;
  if (Farewell* farewell = fLease.farewell.get();
      farewell != nullptr && !std::exchange(farewell->isConfirmed, true)) {
    return store.End(fLease.key, farewell->claim, farewell->holder, farewell->tombstoneExpiry, fDeadline,
                     [this](const Result<Reply>& result) {
                       if (!result.Ok()) fLease.farewell->isConfirmed = false;
                       Finish(result.GetStatus());
                     });
  }
  const bool wasDoubted = std::exchange(fLease.isDoubted, false);
  if (!fLease.isHeld || Now() >= fExpiry || (!wasDoubted && fExpiry == fLease.storedUntil)) return Finish({});
  List();
  if (!fLease.isStored) return Write();
  const bool checksHolder = wasDoubted || !fLedger.fKind.hasOldWriter || fLedger.fKind.hasOldWriter();
  store.Renew(fLease.key, fLease.claim, checksHolder ? std::string_view(fLease.content.holder) : "", fExpiry,
              fDeadline, [this](const Result<Reply>& result) { OnRenewed(result); });
}

void Ledger::Upkeep::OnRenewed(const Result<Reply>& result) {
  if (!result.Ok()) return Fail(result.GetStatus());
  if (!fLease.isHeld) return Finish({});
  if (result->Integer() == RecordStore::kNotAsWritten) return Write();
  fLease.storedUntil = fExpiry;
  if (result->Integer() == RecordStore::kTakenByOldServer) fLedger.Release(fLease);
  Finish({});
}

// The claim tells when the session was last heard, heartbeats that only memory took included.
void Ledger::Upkeep::Write() {
  const auto since = std::chrono::duration_cast<std::chrono::microseconds>(fLease.heardAt - fLease.claimedAt);
  fLease.claimedAt = fLease.heardAt;
  fLease.claim.heard += since.count();
  if (fLease.claim.session == Claim::kAnonymous) fLease.claim.stamp = fLease.claim.heard;
  fLease.clock = std::max(fLease.clock, fLease.claim.heard);
  const bool wasStored = std::exchange(fLease.isStored, false);
  fLedger.fStore.Write(fLease.key, fLease.claim, wasStored ? Mode::kYield : Mode::kPlain, fLease.content,
                       fExpiry, fDeadline, [this](const Result<Reply>& result) { OnWritten(result); });
}

void Ledger::Upkeep::OnWritten(const Result<Reply>& result) {
  if (!result.Ok()) return Fail(result.GetStatus());
  if (!fLease.isHeld) return Finish({});
  const Verdict verdict(*result);
  if (verdict.IsWritten()) {
    fLease.claim = verdict.stored.value_or(fLease.claim);
    fLease.isStored = true;
    fLease.storedUntil = fExpiry;
  } else if (verdict.kind == Verdict::kMoved) {
    fLedger.Release(fLease);
  } else {
    fLedger.Supersede(fLease);
  }
  Finish({});
}

// What Redis refuses for this key alone would be refused for ever, and hold up the rest.
void Ledger::Upkeep::Fail(const Status& failure) {
  fLease.isDoubted = true;
  if (!Refusal::IsWrongType(failure)) return Finish(failure);
  if (fLease.isHeld) fLedger.Release(fLease);
  Finish({});
}

void Ledger::Upkeep::Report(const Status& status) { fTurn.Conclude(status); }

}  // namespace easy
