#pragma once

#include <atomic>
#include <list>

#include "module/redis/Diagnosis.h"
#include "module/redis/Discovery.h"
#include "module/redis/Shard.h"

namespace easy {

// The masters, the slots that each has, and their health. One server is a map of one range; Sentinel
// and Cluster only change the map. Event thread only, but for the two questions marked.
class Topology : private Shard::Client {
 public:
  Topology(RedisContext& context, Watchlist watchlist, Log log);
  virtual ~Topology();

  void Observe(RedisObserver& observer) { fObservers.push_back(&observer); }
  // Tells the observers that Redis has lost data in a way that no link showed.
  void ReportLoss() { OnForgotten(); }
  // Follows a change of settings.
  void Reconfigure();

  // Whether one command may name keys of several slots.
  bool SpansSlots() const { return fKind != kUnknown && fKind != kCluster; }
  // A slot of each master.
  std::vector<Slot> MasterSlots() const;

  // From any thread: whether every change to a tracked key, and every notice, reaches us.
  bool IsTracking() const { return fIsTracking.load(std::memory_order_acquire); }
  // From any thread: whether a master may drop keys before they expire.
  bool MayEvict() const { return fMayEvict.load(std::memory_order_relaxed); }

  Health GetHealth() const;
  std::string_view Name() const;
  const std::list<Shard>& Shards() const { return fShards; }

 protected:
  // Null until the Sentinels have answered.
  Shard* MasterOf(Slot slot) const { return fMasters[slot]; }
  Shard& ShardAt(const Endpoint& endpoint);
  void SetMasters(const std::vector<SlotRange>& ranges);
  std::string DiscoveryTrouble() const { return fDiscovery ? fDiscovery->Trouble() : ""; }
  // A request was refused for a lasting reason that a probe may not meet.
  void NoteRefusal(const std::string& message);
  // One was refused for a reason that may be its own.
  void NoteOddity(const std::string& message);
  void OnMisplaced() override;
  // Fails what is pending. Nothing connects afterwards.
  void Disconnect();

  RedisContext& fContext;

 private:
  enum Kind { kUnknown, kSingle, kSentinel, kCluster };

  void OnGreeting(const Greeting& greeting) override;
  void OnHealthChanged() override;
  bool ListensThrough(const Shard& shard) const override;
  void OnKeyChanged(std::string_view key) override;
  void OnForgotten() override;
  void OnNotice(std::string_view message) override;

  TimePoint Review();

  const Watchlist fWatchlist;
  std::vector<RedisObserver*> fObservers;
  Kind fKind = kUnknown;
  std::vector<Shard*> fMasters;
  std::atomic<bool> fIsTracking = false;
  std::atomic<bool> fMayEvict = false;
  std::string fRefusal;
  TimePoint fRefusedUntil;
  std::string fOddity;
  TimePoint fOddUntil;
  Diagnosis fDiagnosis;
  FunctionTask fReviewer;
  std::unique_ptr<Discovery> fDiscovery;
  std::list<Shard> fShards;
};

}  // namespace easy
