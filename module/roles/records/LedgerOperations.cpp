#include "module/roles/records/LedgerOperations.h"

#include "module/redis/Refusal.h"

namespace easy {
namespace {

using Mode = RecordStore::Mode;
using Parting = RecordStore::Parting;
using Verdict = RecordStore::Verdict;

constexpr Milliseconds kPromptCall{100};

uint64_t HashOfSession(std::string_view session) {
  return session.empty() ? Claim::kAnonymous : Hash(session) | 1;
}

bool IsUnknown(const Result<Reply>& result) {
  return result.GetStatus().GetCode() == Status::kOutcomeUnknown;
}

Status Superseded() {
  return {Status::kSuperseded, "this session has ended, or a newer one has taken over; start a new session"};
}

}  // namespace

Ledger::Operation::Operation(Ledger& ledger, const Call& call)
    : fLedger(ledger),
      fLease(ledger.fLeases.Obtain(call.Key(), call.KeyHash())),
      fArrival(call.Arrival()),
      fDeadline(call.Deadline()) {
  fLease.isBusy = true;
  ledger.fLeases.Rouse(fLease);
}

void Ledger::Operation::List() {
  if (fLedger.fKind.index == nullptr || fLease.listing == Lease::kListed) return;
  fLease.listing = Lease::kListed;
  ++fParts;
  fLedger.fKind.index->Add(fLease.key, fDeadline, [this](const Result<Reply>& result) {
    if (result.Ok()) return Finish({});
    fLease.listing = Lease::kPerhapsListed;
    fLease.isDoubted = true;
    Finish({Status::kOutcomeUnknown, result.GetStatus().Message()}, /*isMainPart=*/false);
  });
}

// A write whose reply was lost may have begun the record.
void Ledger::Operation::NoteWritten(const Verdict& verdict, bool wasExpected) {
  const bool mayBeUntold =
      std::exchange(fLease.mayBeUntold, false) || (verdict.kind == Verdict::kRepeated && !wasExpected);
  if (!verdict.holder.empty()) {
    fLedger.Tell({RecordChange::kMoved, fLease.key, fLease.terms->holder, verdict.holder});
  } else if (verdict.kind == Verdict::kCreated || mayBeUntold) {
    fLedger.Tell({RecordChange::kBegan, fLease.key, fLease.terms->holder});
  }
}

// If a record of ours is absent, an earlier try has removed it or Redis has lost it. Nobody else will tell.
bool Ledger::Operation::NoteParting(Farewell& farewell, const Result<Reply>& result) {
  if (!result.Ok()) return farewell.isConfirmed = false;
  const Parting parting(*result);
  const bool isUntold = std::exchange(farewell.isUntold, false);
  if (parting.kind == Parting::kAbsent && isUntold)
    fLedger.Tell({RecordChange::kEnded, fLease.key, farewell.holder});
  if (parting.kind != Parting::kRemoved) return false;
  fLedger.Tell({RecordChange::kEnded, fLease.key, parting.detail});
  fLease.isDoubted = true;  // a session that is held here may be older
  return true;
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

Ledger::Putting::Putting(Ledger& ledger, const Call& call, const Record& record,
                         std::function<void(const Result<Written>&)> done)
    : Operation(ledger, call),
      fTerms(ledger.Share(record.holder, record.values)),
      fLast(record.last),
      fFingerprint(record.fingerprint),
      fDone(std::move(done)),
      fClaim{.session = HashOfSession(record.session)} {}

void Ledger::Putting::Start() {
  const uint64_t session = fClaim.session;
  if (fLease.history && fLease.history->IsOver(session)) return Finish(Superseded());
  fIsNewSession = !fLease.isHeld || session != fLease.claim.session || session == Claim::kAnonymous;
  fIsNews = !fLease.isHeld || session != fLease.claim.session || fTerms->holder != fLease.terms->holder;
  fWasDoubted = std::exchange(fLease.isDoubted, false);
  fIsExpected = fLease.isHeld && !fWasDoubted && fArrival < fLease.storedUntil;
  const int64_t now = fLease.Tick(fArrival);
  fClaim = {.stamp = fIsNewSession ? now : fLease.claim.stamp, .session = session, .heard = now};
  RecordIndex* index = fLedger.fKind.index;
  if (index != nullptr && fLease.listing != Lease::kListed && index->MayJoinWrites())
    return WriteAndList(*index);
  Write(Mode::kPlain);
  List();
}

void Ledger::Putting::WriteAndList(RecordIndex& index) {
  index.Spare(fLease.key);
  fLease.listing = Lease::kListed;
  const auto onWritten = [this, &index](const Result<Reply>& result) {
    const bool lacksIndex = result.Ok() && Verdict(*result).kind == Verdict::kNoIndex;
    if (lacksIndex || !result.Ok()) fLease.listing = Lease::kPerhapsListed;
    if (!lacksIndex) return OnWritten(result);
    index.NoteMissing();
    Write(Mode::kPlain);
    List();
  };
  fLedger.fStore.Write({fLease.key, fClaim, Mode::kPlain, *fTerms, fLast, fExpiry, /*joinsIndex=*/true},
                       fDeadline, onWritten);
}

void Ledger::Putting::Write(Mode mode) {
  fLedger.fStore.Write({fLease.key, fClaim, mode, *fTerms, fLast, fExpiry}, fDeadline,
                       [this](const Result<Reply>& result) { OnWritten(result); });
}

void Ledger::Putting::OnWritten(const Result<Reply>& result) {
  if (!result.Ok()) {
    fLease.isDoubted = true;
    fLease.mayBeUntold = fLease.mayBeUntold || (!fLease.isHeld && IsUnknown(result));
    if (!Refusal::IsWrongType(result.GetStatus())) Hold(/*isStored=*/false);
    return Finish(result.GetStatus());
  }
  const Verdict verdict(*result);
  if (!verdict.IsWritten()) return OnRefused(verdict);
  fClaim = verdict.stored.value_or(fClaim);
  fWasAbsent = verdict.kind == Verdict::kCreated;
  Hold(/*isStored=*/true);
  NoteWritten(verdict, fIsExpected);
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
  fLease.isLapsing = false;
  fLease.terms = std::move(fTerms);
  fLease.last = std::move(fLast);
  fLease.fingerprint = fFingerprint;
  fLease.claim = fClaim;
  fLease.clock = std::max(fLease.clock, fClaim.stamp);
  fLease.claimedAt = fLease.heardAt = fArrival;
  fLease.isStored = isStored;
  fLease.storedUntil = isStored ? fExpiry : TimePoint();
  if (isStored && fLease.history) fLease.history->DropAnonymous();
}

void Ledger::Putting::Report(const Status& status) {
  fDone(status.Ok() ? Result<Written>({.isNews = fIsNews, .wasAbsent = fWasAbsent}) : status);
}

// The stamp of a session that has since gone to another node is known too.
void Ledger::Ending::Start(std::string_view session, std::string_view holder) {
  Farewell farewell{.claim = {.session = HashOfSession(session), .heard = fLease.Tick(fArrival)},
                    .holder = std::string(holder),
                    .expiry = Now() + fLedger.fKind.ttl,
                    .isConfirmed = true};
  const bool isKnown = session.empty() ? fLease.isHeld && fLease.terms->holder == holder
                                       : fLease.claim.session == farewell.claim.session;
  if (isKnown) farewell.claim.stamp = fLease.claim.stamp;
  farewell.isUntold = isKnown && (fLease.isHeld || std::exchange(fLease.isLapsing, false));
  if (isKnown && fLease.isHeld) fLedger.Release(fLease);
  History& history = fLease.Remember(farewell.expiry);
  Send(history.Add(std::move(farewell)));
}

void Ledger::Ending::Send(Farewell& farewell) {
  fLedger.fStore.End(fLease.key, farewell, fDeadline, [this, &farewell](const Result<Reply>& result) {
    if (const Parting parting(result.Ok() ? *result : Reply()); parting.kind == Parting::kHeardLater) {
      farewell.claim.heard = fLease.Tick(fArrival, Claim::Parse(parting.detail).value_or(Claim()).heard);
      return Send(farewell);
    }
    fRemoved = NoteParting(farewell, result);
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
  if (Farewell* farewell = fLease.history ? fLease.history->FirstUnconfirmed() : nullptr)
    return Repeat(*farewell);
  // A withdrawal may not have reached this lease yet.
  if (fLease.isHeld && fLedger.fLastUpkeep != TimePoint::max()) fLedger.Lapse(fLease);
  if (fLease.isLapsing) return Lapse();
  const bool wasDoubted = std::exchange(fLease.isDoubted, false);
  if (!fLease.isHeld || Now() >= fExpiry || (!wasDoubted && fExpiry == fLease.storedUntil)) return Finish({});
  List();
  if (!fLease.isStored) return Write();
  const bool checksHolder = wasDoubted || !fLedger.fKind.hasOldWriter || fLedger.fKind.hasOldWriter();
  fLedger.fStore.Renew(fLease.key, fLease.claim, checksHolder ? std::string_view(fLease.terms->holder) : "",
                       fExpiry, fDeadline, [this](const Result<Reply>& result) { OnRenewed(result); });
}

void Ledger::Upkeep::Repeat(Farewell& farewell) {
  farewell.isConfirmed = true;
  fLedger.fStore.End(fLease.key, farewell, fDeadline, [this, &farewell](const Result<Reply>& result) {
    NoteParting(farewell, result);
    Finish(result.GetStatus());
  });
}

void Ledger::Upkeep::Lapse() {
  fLedger.fStore.Lapse(fLease.key, fLedger.fServices.identity.writer, fLease.terms->holder, fLedger.fKind.ttl,
                       fDeadline, [this](const Result<Reply>& isOursToTell) {
                         if (!isOursToTell.Ok()) return Finish(isOursToTell.GetStatus());
                         if (isOursToTell->Integer() == 1)
                           fLedger.Tell({RecordChange::kEnded, fLease.key, fLease.terms->holder});
                         fLease.isLapsing = false;
                         if (!fLease.history) fLease.rememberUntil = {};
                         Finish({});
                       });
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
  fLedger.fStore.Write({fLease.key, fLease.claim, wasStored ? Mode::kYield : Mode::kPlain, *fLease.terms,
                        fLease.last, fExpiry},
                       fDeadline, [this](const Result<Reply>& result) { OnWritten(result); });
}

void Ledger::Upkeep::OnWritten(const Result<Reply>& result) {
  fLease.mayBeUntold = fLease.mayBeUntold || IsUnknown(result);
  if (!result.Ok()) return Fail(result.GetStatus());
  if (!fLease.isHeld) return Finish({});
  const Verdict verdict(*result);
  if (verdict.IsWritten()) {
    NoteWritten(verdict, /*wasExpected=*/false);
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
