#include "module/roles/records/LeaseTable.h"

namespace easy {
namespace {

// Replies get their turn after this many.
constexpr size_t kAlarmsAtOnce = 4096;
constexpr float kMostLoad = 0.8F;

}  // namespace

LeaseTable::LeaseTable(EventThread& thread, std::function<void(Lease&)> onAlarm)
    : fOnAlarm(std::move(onAlarm)), fRinger(thread, [this] { return Ring(); }) {
  fLeases.max_load_factor(kMostLoad);
}

bool LeaseTable::Hear(std::string_view key, uint64_t keyHash, uint64_t fingerprint) {
  const TimePoint now = Now();
  const OSMutexLocker locker(fMutex);
  const auto found = fLeases.find(key, keyHash);
  if (found == fLeases.end()) return false;
  Lease& lease = **found;
  if (now >= lease.quietUntil || lease.fingerprint != fingerprint || lease.era != fEra) return false;
  lease.heardAt = std::max(lease.heardAt, now);
  return true;
}

void LeaseTable::Quieten(Lease& lease, TimePoint until) {
  const OSMutexLocker locker(fMutex);
  lease.quietUntil = until;
}

void LeaseTable::Rouse(Lease& lease) {
  if (lease.quietUntil != TimePoint()) Quieten(lease, {});
  if (lease.era == fEra) return;
  lease.era = fEra;
  lease.isDoubted = true;
  if (lease.listing == Lease::kListed) lease.listing = Lease::kPerhapsListed;
  if (lease.history) lease.history->DoubtFarewells();
}

void LeaseTable::DoubtAll() {
  {
    const OSMutexLocker locker(fMutex);
    ++fEra;
  }
  decltype(fAlarms) overdue;
  while (!fAlarms.empty()) {
    auto alarm = fAlarms.extract(fAlarms.begin());
    alarm.key() = TimePoint(TimePoint::duration(overdue.size()));
    overdue.insert(std::move(alarm));
  }
  fAlarms.swap(overdue);
  fRinger.Wake();
}

Lease* LeaseTable::Find(std::string_view key) const {
  const auto found = fLeases.find(key);
  return found != fLeases.end() ? found->get() : nullptr;
}

Lease& LeaseTable::Obtain(std::string_view key) {
  if (Lease* lease = Find(key)) return *lease;
  auto lease = std::make_unique<Lease>(key, fEra);
  const OSMutexLocker locker(fMutex);
  return **fLeases.insert(std::move(lease)).first;
}

void LeaseTable::Erase(Lease& lease) {
  const OSMutexLocker locker(fMutex);
  fLeases.erase(std::string_view(lease.key));
}

std::vector<Lease*> LeaseTable::All() const {
  std::vector<Lease*> all;
  all.reserve(fLeases.size());
  for (const std::unique_ptr<Lease>& lease : fLeases) all.push_back(lease.get());
  return all;
}

void LeaseTable::SetAlarm(Lease& lease, TimePoint when, Milliseconds slack) {
  const auto [alarm, isNew] = fAlarms.try_emplace(when + slack - when.time_since_epoch() % slack);
  alarm->second.EnQueue(lease.alarm);
  if (isNew && alarm == fAlarms.begin()) fRinger.Wake();
}

TimePoint LeaseTable::Ring() {
  const TimePoint now = Now();
  for (size_t rung = 0; !fAlarms.empty() && fAlarms.begin()->first <= now && rung < kAlarmsAtOnce; ++rung) {
    if (Lease* lease = fAlarms.begin()->second.DeQueue()) {
      fOnAlarm(*lease);
    } else {
      fAlarms.erase(fAlarms.begin());
    }
  }
  return fAlarms.empty() ? TimePoint::max() : fAlarms.begin()->first;
}

}  // namespace easy
