#include "module/redis/Topology.h"

#include <algorithm>
#include <map>

#include "module/redis/ClusterDiscovery.h"
#include "module/redis/SentinelDiscovery.h"

namespace easy {
namespace {

constexpr Milliseconds kReviewInterval{500};
// Longer than the pause between tries of a write that failed, so a lasting refusal shows without a gap.
constexpr Milliseconds kRefusalLife{1000};
constexpr Milliseconds kOddityLife{30000};

bool IsMaster(const Shard& shard) { return shard.GetSlot().has_value(); }

void AddWarnings(const Shard& shard, std::set<std::string>& warnings) {
  if (!shard.Pool().Trouble().empty()) warnings.insert(shard.Pool().Trouble());
  if (shard.GetWatcher().GetState() == Watcher::kRefused) {
    warnings.insert("CLIENT TRACKING, SUBSCRIBE or PUBLISH is refused, so nothing is answered from memory: " +
                    shard.GetWatcher().Trouble());
  }
  if (!shard.EvictionRisk().empty())
    warnings.insert(shard.GetPeer().Describe() + ": " + shard.EvictionRisk());
}

}  // namespace

Topology::Topology(RedisContext& context, Watchlist watchlist, Log log)
    : fContext(context),
      fWatchlist(std::move(watchlist)),
      fMasters(kSlotCount),
      fDiagnosis(std::move(log)),
      fReviewer(context.thread, [this] { return Review(); }) {
  fReviewer.Wake();
  if (context.options.sentinel.master.empty()) {
    SetMasters({{.master = context.options.endpoint}});
  } else {
    fKind = kSentinel;
    fDiscovery =
        std::make_unique<SentinelDiscovery>(context, [this](const auto& ranges) { SetMasters(ranges); });
  }
}

Topology::~Topology() = default;

void Topology::Reconfigure() {
  for (Shard& shard : fShards) shard.Pool().Resize();
}

std::vector<Slot> Topology::MasterSlots() const {
  std::vector<Slot> slots;
  for (const Shard& shard : fShards) {
    if (IsMaster(shard)) slots.push_back(*shard.GetSlot());
  }
  return slots;
}

Health Topology::GetHealth() const {
  Health health{.ready = fMasters[0] != nullptr};
  if (Now() < fRefusedUntil) health.problem = fRefusal;
  if (Now() < fOddUntil) health.warnings.insert(fOddity);
  if (fDiscovery) fDiscovery->AddWarnings(health.warnings);
  for (const Shard& shard : fShards) {
    if (!IsMaster(shard)) continue;
    if (std::string problem = shard.Problem(); !problem.empty()) health.problem = std::move(problem);
    if (shard.IsStarting()) health.ready = false;
    AddWarnings(shard, health.warnings);
  }
  if (std::string trouble = DiscoveryTrouble(); !trouble.empty()) {
    if (fMasters[0] == nullptr) health.problem = trouble;
    health.warnings.insert(std::move(trouble));
  }
  health.ready = health.ready && health.problem.empty();
  return health;
}

std::string_view Topology::Name() const {
  return fKind == kCluster ? "cluster" : fKind == kSentinel ? "sentinel" : "single";
}

Shard& Topology::ShardAt(const Endpoint& endpoint) {
  const auto known =
      std::ranges::find(fShards, endpoint, [](const Shard& shard) { return shard.GetPeer().endpoint; });
  if (known != fShards.end()) return *known;
  return fShards.emplace_back(fContext, endpoint, fWatchlist, static_cast<Shard::Client&>(*this));
}

// Slots that `ranges` leave out stay where they are.
void Topology::SetMasters(const std::vector<SlotRange>& ranges) {
  for (const SlotRange& range : ranges) {
    if (range.first > range.last || range.last >= kSlotCount) continue;
    std::fill(&fMasters[range.first], &fMasters[range.last] + 1, &ShardAt(range.master));
  }
  bool mastersChanged = false;
  for (Shard& shard : fShards) {
    const auto first = std::ranges::find(fMasters, &shard);
    mastersChanged = mastersChanged || IsMaster(shard) != (first != fMasters.end());
    shard.SetSlot(first != fMasters.end() ? std::optional(static_cast<Slot>(first - fMasters.begin()))
                                          : std::nullopt);
  }
  if (!mastersChanged) return;
  OnForgotten();
  OnHealthChanged();
}

void Topology::NoteRefusal(const std::string& message) {
  fRefusal = message;
  fRefusedUntil = Now() + kRefusalLife;
  fReviewer.Wake();
}

void Topology::NoteOddity(const std::string& message) {
  fOddity = message;
  fOddUntil = Now() + kOddityLife;
}

void Topology::OnMisplaced() {
  if (fDiscovery) fDiscovery->Refresh();
}

void Topology::Disconnect() {
  fIsTracking = false;
  fDiscovery.reset();
  std::ranges::fill(fMasters, nullptr);
  for (Shard& shard : fShards) shard.SetSlot(std::nullopt);
  const std::list<Shard> closing = std::exchange(fShards, {});
}

void Topology::OnGreeting(const Greeting& greeting) {
  if (fKind == kSentinel || fKind == kCluster) return;
  fKind = greeting.isCluster ? kCluster : kSingle;
  if (!greeting.isCluster) return;
  fDiscovery =
      std::make_unique<ClusterDiscovery>(fContext, [this](const auto& ranges) { SetMasters(ranges); });
}

void Topology::OnHealthChanged() {
  bool isTracking = fMasters[0] != nullptr;
  bool mayEvict = false;
  for (const Shard& shard : fShards) {
    if (!IsMaster(shard)) continue;
    isTracking = isTracking && shard.GetWatcher().GetState() == Watcher::kTracking;
    mayEvict = mayEvict || !shard.EvictionRisk().empty();
  }
  fIsTracking = isTracking;
  fMayEvict = mayEvict;
  fReviewer.Wake();
}

// A Cluster gives each notice to every member, so we take them from one.
bool Topology::ListensThrough(const Shard& shard) const {
  const auto listener = std::ranges::find_if(fShards, [](const Shard& candidate) {
    const Watcher::State state = candidate.GetWatcher().GetState();
    return IsMaster(candidate) && (state == Watcher::kTracking || state == Watcher::kRefused);
  });
  return listener != fShards.end() && &*listener == &shard;
}

void Topology::OnKeyChanged(std::string_view key) {
  for (RedisObserver* observer : fObservers) observer->OnKeyChanged(key);
}

void Topology::OnForgotten() {
  for (RedisObserver* observer : fObservers) observer->OnForgotten();
}

void Topology::OnNotice(std::string_view message) {
  for (RedisObserver* observer : fObservers) observer->OnNotice(message);
}

// A Cluster's former master may still owe replies. One that Sentinel replaced must take no more writes.
TimePoint Topology::Review() {
  std::list<Shard> retired;
  for (auto shard = fShards.begin(); shard != fShards.end();) {
    const auto current = shard++;
    if (IsMaster(*current) || (fKind == kCluster && Now() < current->LastUsed())) continue;
    retired.splice(retired.end(), fShards, current);
  }
  retired.clear();
  fDiagnosis.Report(GetHealth());
  return Now() + kReviewInterval;
}

}  // namespace easy
