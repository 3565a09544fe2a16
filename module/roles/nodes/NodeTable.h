#pragma once

#include <map>
#include <set>

#include "module/roles/nodes/Drains.h"
#include "module/roles/nodes/Node.h"
#include "module/roles/nodes/NodeScanner.h"
#include "module/roles/nodes/Refresher.h"
#include "module/roles/records/RecordReader.h"

namespace easy {

// Every media and control node, ours and old servers', in memory. It reads a node's key again when
// tracking says that it changed, or for each caller where there is no tracking. Event thread only,
// but for the one question marked.
class NodeTable final : private RedisObserver, private Refresher::Source {
 public:
  explicit NodeTable(Services& services);

  // Runs `done` when the table is no older than now. The rest of this class does not wait for that.
  void WhenFresh(TimePoint deadline, StatusCallback done) { fRefresher.WhenFresh(deadline, std::move(done)); }
  bool IsFresh() const { return fRefresher.IsFresh(); }
  // Word of a change can be a moment behind the change. Before a node is called dead, doubt it or
  // the whole table, and wait for a fresh one.
  void DoubtMediaNode(std::string_view name);
  void DoubtKey(std::string key);
  void DoubtControlNodes();
  void DoubtAll();

  // These give only nodes that are alive.
  const Node* FindMediaNode(std::string_view name) const;
  const Node* FindMediaNode(std::string_view name, bool isEasyDarwin) const {
    return FindIn(isEasyDarwin ? kEasyDarwin : kOtherMedia, name);
  }
  const Node* FindControlNode(std::string_view id) const { return FindIn(kControl, id); }
  std::vector<const Node*> MediaNodes() const;  // by name
  std::vector<const Node*> ControlNodes() const;

  bool HasOldMediaNode() const { return Now() < fOldMediaNodeUntil; }
  // From any thread.
  bool HasOldControlNode() const;

  Drains& GetDrains() { return fDrains; }

 private:
  enum Family { kEasyDarwin, kOtherMedia, kControl, kFamilyCount };

  void OnKeyChanged(std::string_view key) override;
  void OnForgotten() override;
  bool IsStale() const override { return HasChanged() || !fServices.router.IsTracking(); }
  bool HasChanged() const override {
    return fDoubtsAll || fDoubtsControl || fDoubtsDrains || !fDoubted.empty();
  }
  TimePoint ReadyAt() const override { return fScanner.IsSearching() ? fSearchEnd : TimePoint(); }
  void Read(StatusCallback done) override;

  void DoubtFamilies(size_t first, Reply directory);
  void ReadDoubted(TimePoint deadline, const StatusCallback& done);
  void Update(std::string_view key, Reply record, TimePoint askedAt);
  void NoteOldServers();
  const Node* FindIn(Family family, std::string_view name) const;

  Services& fServices;
  std::array<std::map<std::string, Node, std::less<>>, kFamilyCount> fNodes;
  TimePoint fOldMediaNodeUntil;
  std::atomic<TimePoint> fOldControlNodeUntil;
  std::set<std::string> fDoubted;
  bool fDoubtsAll = true;
  bool fDoubtsControl = false;
  bool fDoubtsDrains = true;
  TimePoint fSearchEnd;
  Drains fDrains;
  RecordReader fReader;
  NodeScanner fScanner;
  Refresher fRefresher;
};

}  // namespace easy
