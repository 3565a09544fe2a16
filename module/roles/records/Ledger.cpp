#include "module/roles/records/Ledger.h"

#include "module/roles/records/LedgerOperations.h"

namespace easy {
namespace {

// Upkeep keeps this much in flight at most, so that a recovering server is not flooded.
constexpr size_t kUpkeepWindow = 512;
constexpr Milliseconds kPauseAfterFailure{200};
// A renewal falls due when this share of the TTL is left.
constexpr int kRenewalPercent = 15;
constexpr int kAlarmsPerTtl = 50;
constexpr char kChangedKeyNotice = 'k';

}  // namespace

Ledger::Ledger(Services& services, RecordKind kind)
    : fServices(services),
      fKind(std::move(kind)),
      fStore(services, fKind.holderField, fKind.otherFields, fKind.index),
      fLeases(services.thread, [this](Lease& lease) { Review(lease); }),
      fKeeper(services.thread, [this] { return StartUpkeep(); }) {
  services.router.Observe(*this);
}

void Ledger::Put(const Call& call, const Record& record, std::function<void(const Result<Written>&)> done) {
  (new Putting(*this, call, record, std::move(done)))->Start();
}

void Ledger::End(const Call& call, std::string_view session, std::string_view holder,
                 std::function<void(const Result<bool>&)> done) {
  (new Ending(*this, call, std::move(done)))->Start(session, holder);
}

std::optional<std::string_view> Ledger::LastFieldOf(std::string_view key) const {
  const Lease* lease = fLeases.Find(key);
  return lease != nullptr && lease->isHeld ? std::optional<std::string_view>(lease->last) : std::nullopt;
}

void Ledger::Withdraw(TimePoint until) {
  fPausedUntil = {};
  fLastUpkeep = until;
  fLeases.RingAll();
  fKeeper.Wake();
}

bool Ledger::IsSettled() const {
  if (Now() >= fLastUpkeep) return fFirstTries.underWay + fRetries.underWay == 0;
  return !fLeases.IsRinging() && fFirstTries.IsIdle() && (fRetries.IsIdle() || Now() < fPausedUntil);
}

void Ledger::OnForgotten() { fLeases.DoubtAll(); }

void Ledger::OnNotice(std::string_view message) {
  Lease* lease = message.starts_with(kChangedKeyNotice) ? fLeases.Find(message.substr(1)) : nullptr;
  if (lease == nullptr) return;
  lease->isDoubted = true;
  Review(*lease);
}

std::shared_ptr<const Terms> Ledger::Share(std::string_view holder, const Args& values) {
  std::shared_ptr<const Terms>& recent =
      fRecentTerms[Hash(values.Bytes(), Hash(holder)) % fRecentTerms.size()];
  if (!recent || recent->holder != holder || recent->values.Bytes() != values.Bytes()) {
    recent = std::make_shared<Terms>(Terms{std::string(holder), values});
  }
  return recent;
}

// Decides what a lease needs next. It may erase the lease.
void Ledger::Review(Lease& lease) {
  if (lease.isBusy) return;
  fLeases.Rouse(lease);
  const TimePoint now = Now();
  const Milliseconds slack = fKind.ttl / kAlarmsPerTtl;
  const TimePoint expiry = std::max(lease.heardAt + fKind.ttl, lease.storedUntil);
  if (lease.isHeld && fLastUpkeep != TimePoint::max()) Lapse(lease);
  if (lease.isHeld && now >= expiry) fKind.onChange ? Lapse(lease) : Release(lease);
  if (now >= lease.rememberUntil) Forget(lease);
  if (!lease.isHeld && !lease.isLapsing && lease.listing != Lease::kUnlisted) {
    lease.listing = Lease::kUnlisted;
    fKind.index->Remove(lease.key);
  }
  if (!lease.isHeld && now >= lease.rememberUntil) return fLeases.Erase(lease);

  bool isDue = lease.isLapsing || (lease.history && lease.history->FirstUnconfirmed() != nullptr);
  const TimePoint renewal = lease.storedUntil - fKind.ttl * kRenewalPercent / 100;
  if (!lease.isHeld) {
    fLeases.SetAlarm(lease, lease.rememberUntil, slack);
  } else if (!lease.isDoubted && now < renewal - slack) {
    fLeases.Quieten(lease, renewal);
    fLeases.SetAlarm(lease, renewal - slack, slack);
  } else {
    isDue = isDue || lease.isDoubted || expiry > lease.storedUntil;
    fLeases.SetAlarm(lease, expiry, slack);
  }
  if (!isDue) return lease.due.Remove();
  OSQueue<Lease>& due = (lease.hasFailed ? fRetries : fFirstTries).due;
  if (due.GetLength() == 0) fKeeper.Wake();
  due.EnQueue(lease.due);
}

void Ledger::Release(Lease& lease) {
  --fHeld;
  lease.isHeld = false;
  lease.last = {};
  lease.rememberUntil = std::max(lease.rememberUntil, lease.heardAt + fKind.ttl);
}

// Another node may have the record by now, so only Redis can say whether this is its end.
void Ledger::Lapse(Lease& lease) {
  Release(lease);
  lease.isLapsing = true;
  lease.rememberUntil = Now() + fKind.ttl;
}

// An end that Redis has been away too long to confirm is told all the same.
void Ledger::Forget(Lease& lease) {
  const bool isUntold =
      std::exchange(lease.isLapsing, false) || (lease.history && lease.history->HasUntold());
  if (isUntold && !lease.isHeld) Tell({RecordChange::kEnded, lease.key, lease.terms->holder});
  lease.history.reset();
}

void Ledger::Supersede(Lease& lease) {
  const SmallText last = std::move(lease.last);
  Release(lease);
  lease.rememberUntil = Now() + fKind.ttl;
  if (lease.claim.session == Claim::kAnonymous) return;
  if (!fKind.isAlive) lease.Remember(lease.rememberUntil).MarkOver(lease.claim.session);
  if (fKind.onSuperseded) fKind.onSuperseded(lease.key, last);
}

void Ledger::Tell(const RecordChange& change) const {
  if (fKind.onChange) fKind.onChange(change);
}

TimePoint Ledger::StartUpkeep() {
  // There is no master before the Sentinels have answered, and after Shutdown.
  if (fServices.router.Shards().empty()) return Now() + kPauseAfterFailure;
  if (Now() >= fLastUpkeep) return TimePoint::max();
  StartUpkeep(fFirstTries);
  if (Now() < fPausedUntil) return fPausedUntil;
  StartUpkeep(fRetries);
  return TimePoint::max();
}

void Ledger::StartUpkeep(Lane& lane) {
  for (; lane.underWay < kUpkeepWindow && lane.due.GetLength() > 0; ++lane.underWay) {
    fServices.dispatcher.Start(Upkeep::MakeCall(*this, lane), lane.due.DeQueue()->key);
  }
}

void Ledger::OnUpkeepEnded(Lane& lane, const Status& status) {
  --lane.underWay;
  if (!status.Ok()) fPausedUntil = Now() + kPauseAfterFailure;
  if (lane.due.GetLength() > 0) fKeeper.Wake();
}

}  // namespace easy
