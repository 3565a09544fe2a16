#include "module/roles/records/LeaseTable.h"

namespace easy {
namespace {

// Replies get their turn after this many.
constexpr size_t kAlarmsAtOnce = 4096;
constexpr float kMostLoad = 0.8F;

}  // namespace

LeaseTable::LeaseTable(EventThread& thread, std::function<void(Lease&)> onAlarm)
    : fOnAlarm(std::move(onAlarm)), fRinger(thread, [this] { return Ring(); }) {
  for (Part& part : fParts) part.entries.max_load_factor(kMostLoad);
}

bool LeaseTable::Hear(uint64_t keyHash, uint64_t fingerprint) {
  const TimePoint now = Now();
  const Part& part = fParts[PartOf(keyHash)];
  const OSMutexLocker locker(part.mutex);
  const auto found = part.entries.find(fingerprint + fEra, keyHash);
  if (found == part.entries.end() || now >= found->quietUntil) return false;
  found->heardAt = std::max(found->heardAt, now);
  return true;
}

void LeaseTable::Quieten(Lease& lease, TimePoint until) {
  const uint64_t hash = Hash(lease.key);
  const Entry& entry = *Find(lease.key, hash);
  const OSMutexLocker locker(fParts[PartOf(hash)].mutex);
  if (lease.isQuiet) lease.heardAt = entry.heardAt;
  lease.isQuiet = until != TimePoint();
  entry.print = lease.fingerprint + lease.era;
  entry.quietUntil = until;
  entry.heardAt = lease.heardAt;
}

void LeaseTable::Rouse(Lease& lease) {
  if (lease.isQuiet) Quieten(lease, {});
  if (lease.era == fEra) return;
  lease.era = fEra;
  lease.isDoubted = true;
  if (lease.listing == Lease::kListed) lease.listing = Lease::kPerhapsListed;
  if (lease.history) lease.history->DoubtFarewells();
}

void LeaseTable::RouseAll() {
  for (const Part& part : fParts) {
    const OSMutexLocker locker(part.mutex);
    for (const Entry& entry : part.entries) entry.quietUntil = {};
  }
}

void LeaseTable::DoubtAll() {
  ++fEra;
  RingAll();
}

void LeaseTable::RingAll() {
  decltype(fAlarms) overdue;
  while (!fAlarms.empty()) {
    auto alarm = fAlarms.extract(fAlarms.begin());
    alarm.key() = TimePoint(TimePoint::duration(overdue.size()));
    overdue.insert(std::move(alarm));
  }
  fAlarms.swap(overdue);
  fRinger.Wake();
}

const LeaseTable::Entry* LeaseTable::Find(std::string_view key, uint64_t keyHash) const {
  const auto& entries = fParts[PartOf(keyHash)].entries;
  const auto found = entries.find(key, keyHash);
  return found != entries.end() ? &*found : nullptr;
}

Lease* LeaseTable::Find(std::string_view key) const {
  const Entry* entry = Find(key, Hash(key));
  return entry != nullptr ? entry->lease.get() : nullptr;
}

Lease& LeaseTable::Obtain(std::string_view key, uint64_t keyHash) {
  if (const Entry* entry = Find(key, keyHash)) return *entry->lease;
  Entry entry{std::make_unique<Lease>(key, fEra)};
  Part& part = fParts[PartOf(keyHash)];
  const OSMutexLocker locker(part.mutex);
  return *part.entries.insert(std::move(entry)).first->lease;
}

void LeaseTable::Erase(Lease& lease) {
  const std::string_view key = lease.key;
  const uint64_t hash = Hash(key);
  Part& part = fParts[PartOf(hash)];
  const OSMutexLocker locker(part.mutex);
  part.entries.erase(key, hash);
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
