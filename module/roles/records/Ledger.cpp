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
      fStore(services, fKind.holderField, fKind.otherFields),
      fLeases(services.thread, [this](Lease& lease) { Review(lease); }),
      fKeeper(services.thread, [this] { return StartUpkeep(); }) {
  services.router.Observe(*this);
}

void Ledger::Put(const Call& call, Record record, std::function<void(const Result<Written>&)> done) {
  (new Putting(*this, call, std::move(record), std::move(done)))->Start();
}

void Ledger::End(const Call& call, std::string_view session, std::string_view holder,
                 std::function<void(const Result<bool>&)> done) {
  (new Ending(*this, call, std::move(done)))->Start(session, holder);
}

const std::string* Ledger::SessionOf(std::string_view key) const {
  const Lease* lease = fLeases.Find(key);
  return lease != nullptr && lease->isHeld ? &lease->session : nullptr;
}

void Ledger::RouseAll() {
  for (Lease* lease : fLeases.All()) fLeases.Rouse(*lease);
}

void Ledger::Withdraw() {
  fPausedUntil = {};
  for (Lease* lease : fLeases.All()) {
    if (!lease->isHeld) continue;
    fLeases.Rouse(*lease);
    lease->farewell = std::make_unique<Farewell>(
        Farewell{.claim = {.heard = lease->Tick(Now())}, .holder = lease->content.holder});
    Release(*lease);
    Review(*lease);
  }
  fKeeper.Wake();
}

void Ledger::OnForgotten() {
  for (Lease* lease : fLeases.All()) {
    lease->isDoubted = true;
    if (lease->listing == Lease::kListed) lease->listing = Lease::kPerhapsListed;
    if (lease->farewell) lease->farewell->isConfirmed = false;
    Review(*lease);
  }
}

void Ledger::OnNotice(std::string_view message) {
  Lease* lease = message.starts_with(kChangedKeyNotice) ? fLeases.Find(message.substr(1)) : nullptr;
  if (lease == nullptr) return;
  lease->isDoubted = true;
  Review(*lease);
}

// Decides what a lease needs next. It may erase the lease.
void Ledger::Review(Lease& lease) {
  if (lease.isBusy) return;
  fLeases.Rouse(lease);
  const TimePoint now = Now();
  const Milliseconds slack = fKind.ttl / kAlarmsPerTtl;
  const TimePoint expiry = std::max(lease.heardAt + fKind.ttl, lease.storedUntil);
  if (lease.isHeld && now >= expiry) Release(lease);
  if (!lease.isHeld && std::exchange(lease.listing, Lease::kUnlisted) != Lease::kUnlisted)
    fKind.index->Remove(lease.key);
  if (now >= lease.rememberUntil) lease.farewell.reset();
  if (!lease.isHeld && now >= lease.rememberUntil) return fLeases.Erase(lease);

  bool isDue = lease.farewell && !lease.farewell->isConfirmed;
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
  lease.content = {};
  lease.rememberUntil = std::max(lease.rememberUntil, lease.heardAt + fKind.ttl);
}

void Ledger::Supersede(Lease& lease) {
  Release(lease);
  lease.rememberUntil = Now() + fKind.ttl;
  if (!fKind.isAlive) lease.MarkOver(lease.claim.session);
  if (fKind.onSuperseded && !lease.session.empty()) fKind.onSuperseded(lease.key, lease.session);
}

TimePoint Ledger::StartUpkeep() {
  // There is no master before the Sentinels have answered, and after Shutdown.
  if (fServices.router.Shards().empty()) return Now() + kPauseAfterFailure;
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
