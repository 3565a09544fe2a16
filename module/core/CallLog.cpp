#include "module/core/CallLog.h"

#include <utility>

namespace easy {
namespace {

constexpr size_t kLanesTried = 4;
constexpr size_t kMaxApis = 256;

}  // namespace

void CallLog::Configure(bool isEnabled, Milliseconds slowCall) {
  fSlowCall = slowCall;
  fIsEnabled = isEnabled;
}

void CallLog::CountElsewhere(std::thread::id self, size_t column) {
  for (size_t step = 0; step < kLanesTried; ++step) {
    Lane& lane = fLanes[(FirstLaneOf(self) + step) % fLanes.size()];
    std::thread::id owner = lane.owner.load(std::memory_order_relaxed);
    if (owner == self || (owner == std::thread::id() && lane.owner.compare_exchange_strong(owner, self))) {
      return lane.Count(column);
    }
  }
  fSharedLane.hits[column].fetch_add(1, std::memory_order_relaxed);
}

void CallLog::RecordForHost(std::string_view api, Entry entry) {
  if (IsEnabled()) Add(api, std::move(entry), kMaxApis);
}

void CallLog::Add(std::string_view api, Entry entry, size_t mostApis) {
  const OSMutexLocker locker(fMutex);
  auto found = fTallies.find(api);
  if (found == fTallies.end()) {
    found = fTallies.try_emplace(std::string(fTallies.size() < mostApis ? api : kOtherApi)).first;
  }
  Tally& tally = found->second;
  const size_t place = static_cast<size_t>(tally.successes + tally.failures) % kLatest;
  ++(entry.failed ? tally.failures : tally.successes);
  if (entry.cached) ++tally.cacheHits;
  if (entry.duration > fSlowCall.load(std::memory_order_relaxed)) ++tally.slow;
  (place < tally.latest.size() ? tally.latest[place] : tally.latest.emplace_back()) = std::move(entry);
}

int64_t CallLog::Sum(size_t column) const {
  int64_t hits = fSharedLane.hits[column].load(std::memory_order_relaxed);
  for (const Lane& lane : fLanes) hits += lane.hits[column].load(std::memory_order_relaxed);
  return hits;
}

CallLog::Tallies CallLog::Take() {
  const OSMutexLocker locker(fMutex);
  return std::exchange(fTallies, {});
}

}  // namespace easy
