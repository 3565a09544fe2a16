#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "os/Clock.h"

namespace easy {

// Where a node is. Cached routes share it with the table, so any thread may read it. When the node
// moves, this one dies and another takes its place.
struct NodeAddress {
  NodeAddress(std::string nodeName, std::string nodeIp, int64_t http, int64_t rtsp)
      : name(std::move(nodeName)), ip(std::move(nodeIp)), httpPort(http), rtspPort(rtsp) {}

  const std::string name;
  const std::string ip;
  const int64_t httpPort;  // a control node's only port
  const int64_t rtspPort;
  std::atomic<TimePoint> aliveUntil;

  bool IsAlive(TimePoint now) const { return now < aliveUntil.load(std::memory_order_relaxed); }
};

// A media or control node, as its key last read. Event thread only.
struct Node {
  bool IsOf(std::string_view wanted) const { return wanted.empty() || kind == wanted; }

  std::shared_ptr<NodeAddress> address;
  std::string kind;
  std::string writer;    // empty for an old server
  std::string keyPrint;  // of a control node's token key
  int64_t load = 0;
  int64_t weight = 1;
  int64_t capacity = 0;  // none
};

}  // namespace easy
