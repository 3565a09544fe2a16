#pragma once

#include <set>

#include "module/roles/events/Sweeper.h"
#include "module/roles/nodes/NodeTable.h"

namespace easy {

// Keeps the roll: the nodes, and the runs of our control nodes, that the log has as up. Every node compares
// it with its table, and the first to amend it writes the event. A run is struck off once it has been swept.
// Event thread only.
class RollCall final : private RedisObserver {
 public:
  RollCall(Services& services, NodeTable& nodes, RecordStore& devices, EventLog& events);

  void Stop();

 private:
  using Members = std::set<std::string>;

  void OnForgotten() override;
  void Distrust();
  TimePoint Watch();
  void ReadRoll();
  Members Present() const;
  void Compare(const Members& roll);
  void Amend(const Members& roll, const Members& present);
  Sweeper::Run RunOf(const std::string& member);
  void Send(const Args& amendments);
  void Rest(const Status& status);

  Services& fServices;
  NodeTable& fNodes;
  const Script fScript;
  Sweeper fSweeper;
  Members fSeen;  // who was present at the last call
  TimePoint fNextCall;
  TimePoint fTrustedFrom;  // until then, whoever is missing may only be slow to write its key again
  bool fIsBusy = false;
  bool fIsStopped = false;
  FunctionTask fWatcher;
};

}  // namespace easy
