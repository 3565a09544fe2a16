#pragma once

#include "tests/bench/fleet/Fleet.h"
#include "tests/bench/harness/Turn.h"

namespace easy::bench {

// Every camera's stream, live on its media server in the turn's Redis.
class LiveStreams {
 public:
  // How many there are when they are to be asked for over and over.
  static constexpr size_t kHot = 10'000;

  LiveStreams(Turn& turn, const Fleet& fleet);

  // Which stream an operation asks for. A lap takes in each once, in a scattered order.
  static size_t Scatter(size_t operation) { return operation * 7919; }

  // Races over each stream at most once.
  void RaceCold(const Driver& driver) { fTurn.Race(driver, fFleet.Size()); }
  // Asks for each once, then races round them while their media servers refresh them.
  void RaceHot(const Driver& driver);

 private:
  Turn& fTurn;
  const Fleet& fFleet;
};

// Returns once the module knows all the fleet's media servers.
void AwaitMediaServers(test::LoadedModule& module, const Fleet& fleet);

}  // namespace easy::bench
