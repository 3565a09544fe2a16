#pragma once

#include "module/roles/rounds/RoundDesks.h"
#include "module/roles/rounds/RoundKeeper.h"

namespace easy {

// The parts of flash rounds, in the order in which they need each other.
struct Rounds {
  Rounds(Services& services, Locks& locks)
      : store(services),
        desks(services, store),
        archive(services, store),
        keeper(services, store, locks, archive) {}

  // Sends the last counts too, so ask until it is true.
  bool HasWithdrawn() { return !desks.Report() && keeper.HasResigned(); }
  void Close() {
    desks.Close();
    archive.Close();
  }

  RoundStore store;
  RoundDesks desks;
  Archive archive;
  RoundKeeper keeper;
};

}  // namespace easy
