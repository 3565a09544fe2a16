#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <optional>
#include <string_view>

#include "os/Clock.h"
#include "os/Hash.h"
#include "os/OSMutex.h"
#include "os/SmallText.h"

namespace easy {

// What was read from Redis, by key, until its deadline. Find() is for any thread, and all else for
// the event thread.
template <typename Value>
class LocalCache {
 public:
  // Take one before reading from Redis. An eviction that overtakes the reply spoils it.
  using Ticket = uint32_t;

  std::optional<Value> Find(std::string_view key, uint64_t hash, TimePoint now) {
    Part& part = PartOf(hash);
    const OSMutexLocker locker(part.mutex);
    const auto found = part.entries.find(hash);
    if (found == part.entries.end() || now >= found->second.deadline || found->second.key != key) return {};
    return found->second.value;
  }

  Ticket TicketFor(uint64_t hash) const { return fEvictions[hash % fEvictions.size()]; }

  // A full cache empties a part or more, which spares every hit the upkeep of an order of use.
  // `valueBytes` is the memory that the value keeps alive beyond itself.
  void Store(std::string_view key, uint64_t hash, Ticket ticket, Value value, TimePoint deadline,
             size_t valueBytes = 0) {
    const size_t cost = CostOf(key) + valueBytes;
    if (ticket != TicketFor(hash) || cost > fLimit / 4) return;
    while (fBytes + cost > fLimit) Empty(fParts[fEmptied++ % fParts.size()]);
    Part& part = PartOf(hash);
    const OSMutexLocker locker(part.mutex);
    const auto [entry, isNew] = part.entries.try_emplace(hash);
    const size_t growth = cost - (isNew ? 0 : entry->second.cost);
    part.bytes += growth;
    fBytes += growth;
    entry.value() = {SmallText(key), deadline, std::move(value), cost};
  }

  void Evict(uint64_t hash) {
    ++fEvictions[hash % fEvictions.size()];
    Part& part = PartOf(hash);
    const OSMutexLocker locker(part.mutex);
    const auto found = part.entries.find(hash);
    if (found == part.entries.end()) return;
    part.bytes -= found->second.cost;
    fBytes -= found->second.cost;
    part.entries.erase(found);
  }

  void Clear() {
    for (Ticket& evictions : fEvictions) ++evictions;
    for (Part& part : fParts) Empty(part);
  }

  int64_t Bytes() const { return static_cast<int64_t>(fBytes); }

  void SetLimit(size_t bytes) {
    fLimit = bytes;
    if (fBytes > fLimit) Clear();
  }

 private:
  struct Entry {
    SmallText key;
    TimePoint deadline;
    Value value;
    size_t cost;
  };

  struct alignas(64) Part {
    OSMutex mutex;
    tsl::robin_map<uint64_t, Entry, Unhashed> entries;
    size_t bytes = 0;
  };

  void Empty(Part& part) {
    const OSMutexLocker locker(part.mutex);
    part.entries = decltype(part.entries)();
    fBytes -= std::exchange(part.bytes, 0);
  }

  // A table is a quarter full when it has just grown.
  static size_t CostOf(std::string_view key) { return 4 * (sizeof(Entry) + 16) + key.size(); }
  Part& PartOf(uint64_t hash) { return fParts[hash >> 58]; }

  std::array<Part, 64> fParts;
  std::array<Ticket, 16384> fEvictions{};
  size_t fLimit = 0;
  size_t fBytes = 0;
  size_t fEmptied = 0;
};

}  // namespace easy
