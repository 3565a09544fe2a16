#pragma once

#include <tsl/robin_map.h>

#include "module/core/Call.h"
#include "os/Hash.h"

namespace easy {

// Gives the calls for one key their turns in order: a write alone, reads together. Being above the
// pool, it keeps a request that is tried again from being overtaken. Event thread only.
class KeyOrder {
 public:
  // Tells whether the call may run now. Otherwise it waits here.
  bool Enter(Call& call);
  // Moves the calls whose turn has come to `ready`.
  void Leave(const Call& call, OSQueue<Call>& ready);

 private:
  struct Turn {
    size_t running = 0;
    bool isWrite = false;
    std::unique_ptr<OSQueue<Call>> waiting;

    bool Admit(const Call& call);
  };

  // Keys that share a hash only share an order.
  tsl::robin_map<uint64_t, Turn, Unhashed> fTurns;
};

}  // namespace easy
