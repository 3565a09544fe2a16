#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "module/redis/Slots.h"
#include "os/Endpoint.h"

namespace easy {

struct SlotRange {
  Endpoint master;
  size_t first = 0;
  size_t last = kSlotCount - 1;
};

// Finds out which master has which slots, and keeps finding out. Event thread only.
class Discovery {
 public:
  using Listener = std::function<void(const std::vector<SlotRange>&)>;

  virtual ~Discovery() = default;

  // There is reason to doubt the map. Paced, so it may be called for every failure.
  virtual void Refresh() = 0;

  // Why nobody can tell us the map; empty while somebody can, or may yet.
  virtual std::string Trouble() const = 0;
  // What is wrong with some of those whom it asks.
  virtual void AddWarnings(std::set<std::string>& /*warnings*/) const {}
};

}  // namespace easy
