#pragma once

#include <tsl/robin_set.h>

#include <array>
#include <optional>

#include "module/roles/rounds/RoundState.h"
#include "module/roles/rounds/Verdict.h"
#include "os/Hash.h"
#include "os/OSMutex.h"

namespace easy {

// What a node knows of one round, and so which claims are hopeless. It never says that one wins, and
// when in doubt it says nothing. For any thread.
class RoundMemory {
 public:
  std::optional<Verdict> Judge(Rank rank, std::string_view account, TimePoint now);

  // From each entry of the winners' log in turn.
  void AddWinners(WinEntry entry);
  // `holdsWinners` says that every winner up to `state` has been added, and none can have come since.
  void Trust(const RoundState& state, bool holdsWinners);

  void DoubtState();
  void DoubtWinners();
  void Forget();

 private:
  OSMutex fMutex;
  TimePoint fValidUntil;
  TimePoint fShutUntil;                                  // to everybody, winners too
  std::array<std::optional<Verdict>, kPools> fToOthers;  // than the winners
  // An account that shares its hash with a winner only costs a question to Redis.
  tsl::robin_set<uint64_t, Unhashed> fWinners;
};

}  // namespace easy
