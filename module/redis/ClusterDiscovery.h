#pragma once

#include "module/redis/Discovery.h"
#include "module/redis/EasyRedisHandler.h"

namespace easy {

// Asks the Cluster's members for the slot map, one after another, so that a member with a stale view
// cannot keep us on it. The configured address always stays among them.
class ClusterDiscovery final : public Discovery, private EasyRedisHandler::Owner {
 public:
  ClusterDiscovery(RedisContext& context, Listener listener);

  void Refresh() override;
  std::string Trouble() const override { return fTrouble; }

 private:
  void OnOpen(EasyRedisHandler& handler) override;
  void OnClosed(EasyRedisHandler& handler, const std::string& cause, bool wasOpen) override;

  TimePoint AskNext();
  void OnSlots(Reply slots, const Endpoint& asked);
  void Rest(Milliseconds pause);

  RedisContext& fContext;
  Listener fListener;
  std::vector<Endpoint> fMembers;
  size_t fTurn = 0;
  size_t fUnreachable = 0;  // members in a row
  std::string fTrouble;
  bool fDoubted = false;
  bool fAsking = false;
  TimePoint fEarliest;
  TimePoint fLatest;
  FunctionTask fAsker;
  EasyRedisHandler::Pointer fHandler;
};

}  // namespace easy
