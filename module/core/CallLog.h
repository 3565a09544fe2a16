#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "os/Clock.h"
#include "os/OSMutex.h"

namespace easy {

// How the calls of each API have ended on this node, until that is taken away to Redis. For any thread.
class CallLog {
 public:
  static constexpr size_t kMaxRoles = 128;
  static constexpr size_t kLatest = 30;
  static constexpr size_t kMaxClientBytes = 64;
  // Stands for the APIs that there is no room to name.
  static constexpr std::string_view kOtherApi = "(other)";

  struct Entry {
    TimePoint ended;
    std::chrono::microseconds duration;
    bool failed = false;
    bool cached = false;
    std::string client;
  };
  struct Tally {
    int64_t successes = 0;
    int64_t failures = 0;
    int64_t cacheHits = 0;
    int64_t slow = 0;
    std::vector<Entry> latest;  // a ring
  };
  using Tallies = std::map<std::string, Tally, std::less<>>;

  void Configure(bool isEnabled, Milliseconds slowCall);
  bool IsEnabled() const { return fIsEnabled.load(std::memory_order_relaxed); }

  // A success from memory, which is too quick to bear a clock, a lock or even an atomic addition. The
  // metrics have every one, and the statistics those that are `forStatistics`.
  void CountHit(size_t role, bool forStatistics) {
    const size_t column = ColumnOf(role, forStatistics);
    const std::thread::id self = std::this_thread::get_id();
    Lane& lane = fLanes[FirstLaneOf(self)];
    lane.owner.load(std::memory_order_relaxed) == self ? lane.Count(column) : CountElsewhere(self, column);
  }
  // Any other call of a role, and one of an API that the host names, of which there may be any number.
  void Record(std::string_view role, Entry entry) { Add(role, std::move(entry), SIZE_MAX); }
  void RecordForHost(std::string_view api, Entry entry);

  // The hits that CountHit() has had for the role: those for the statistics, and all.
  int64_t Hits(size_t role) const { return Sum(ColumnOf(role, true)); }
  int64_t AllHits(size_t role) const { return Hits(role) + Sum(ColumnOf(role, false)); }
  // What has been recorded since the last time.
  Tallies Take();

 private:
  static constexpr int kLaneBits = 6;

  // Counts that only one thread writes. A thread that has ended leaves its lane to the next with its id.
  struct alignas(64) Lane {
    std::atomic<std::thread::id> owner;
    std::array<std::atomic<int64_t>, 2 * kMaxRoles> hits{};

    void Count(size_t column) {
      hits[column].store(hits[column].load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    }
  };

  static size_t ColumnOf(size_t role, bool forStatistics) { return 2 * role + (forStatistics ? 1 : 0); }
  static size_t FirstLaneOf(std::thread::id thread) {
    return std::bit_cast<uintptr_t>(thread) * uint64_t{0x9E3779B97F4A7C15} >> (64 - kLaneBits);
  }
  void CountElsewhere(std::thread::id self, size_t column);
  int64_t Sum(size_t column) const;
  void Add(std::string_view api, Entry entry, size_t mostApis);

  std::atomic<bool> fIsEnabled = false;
  std::atomic<Milliseconds> fSlowCall;
  std::array<Lane, size_t{1} << kLaneBits> fLanes;
  Lane fSharedLane;  // for the threads that found none free

  OSMutex fMutex;
  Tallies fTallies;  // guarded by the mutex
};

}  // namespace easy
