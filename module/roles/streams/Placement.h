#pragma once

#include "module/roles/nodes/NodeTable.h"

namespace easy {

// Chooses media nodes for new streams, and reserves them in Redis, so that every control node gives
// one answer and a burst spreads out. A node's load is what it reported plus what is reserved on it.
// All its keys share one slot. Event thread only.
class Placement {
 public:
  struct Load {
    bool IsFull() const { return node.capacity > 0 && node.load + reserved >= node.capacity; }

    Node node;
    int64_t reserved = 0;
  };
  using Loads = std::vector<Load>;

  Placement(Services& services, NodeTable& nodes);

  // The reply names the node that is reserved for the stream, which may have died since, or is no text
  // when none has room. A reservation on `voidNode` is made anew, on a node of `kind` if one is given.
  void Place(std::string_view liveKey, std::string_view kind, std::string_view voidNode, TimePoint deadline,
             ReplyCallback done);

  // A reservation counts until the first load report after its stream has arrived.
  void OnArrived(std::string_view liveKey, std::string_view node, TimePoint deadline, ReplyCallback done);
  void OnLoadReported(std::string_view node, TimePoint deadline, ReplyCallback done);
  void OnEnded(std::string_view liveKey, std::string_view node, TimePoint deadline, ReplyCallback done);

  // The media nodes that are alive, by name, from a fresh table.
  void Survey(TimePoint deadline, std::function<void(const Result<Loads>&)> done);

 private:
  void AddCandidates(Batcher::Input& input, std::string_view kind) const;
  Batcher& PlacerFor(std::string_view kind);
  void Track(std::string_view event, std::string_view liveKey, std::string_view node, TimePoint deadline,
             ReplyCallback done);

  Services& fServices;
  NodeTable& fNodes;
  std::map<std::string, std::unique_ptr<Batcher>, std::less<>> fPlacers;  // by kind
  Batcher fTracker;
};

}  // namespace easy
