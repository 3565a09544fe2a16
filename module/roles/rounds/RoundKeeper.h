#pragma once

#include <map>

#include "module/roles/locks/Locks.h"
#include "module/roles/rounds/Archive.h"

namespace easy {

// Follows the rounds that have not retired. Every node archives those that close; the one that holds the
// lock also opens, closes and retires them, under its fence. With no such round, it asks nothing of Redis.
// Event thread only.
class RoundKeeper final : private RedisObserver {
 public:
  RoundKeeper(Services& services, RoundStore& store, Locks& locks, Archive& archive);

  // Stops, and lets another node have the lock at once.
  void Resign();
  bool HasResigned() const { return !fIsAskingLock && fFence == 0; }

 private:
  struct Round {
    RoundName name;
    std::optional<RoundState> state;
    bool isStale = true;
    bool isGone = false;
    bool isArchivedHere = false;
    TimePoint restsUntil;  // TimePoint::max() while a request is open
    TimePoint nextArchiving;
    std::string complaint;  // the last that was logged
  };
  using RoundPointer = std::shared_ptr<Round>;

  void OnKeyChanged(std::string_view key) override;
  void OnForgotten() override;

  // These give when they are next due.
  TimePoint Run();
  TimePoint TendList(TimePoint now);
  TimePoint TendLock(TimePoint now);
  TimePoint TendRound(const RoundPointer& round, TimePoint now);
  TimePoint TendArchive(const RoundPointer& round, TimePoint now);
  TimePoint NextStep(const RoundState& state) const;

  void ReleaseLock();
  void EndRequest(Round& round, const Status& status);

  Services& fServices;
  RoundStore& fStore;
  Locks& fLocks;
  Archive& fArchive;
  std::map<std::string, RoundPointer, std::less<>> fRounds;  // by id
  bool fIsListStale = false;
  TimePoint fNextList;
  TimePoint fLastDoubt = Now();
  int64_t fFence = 0;  // 0 while another node has the lock
  bool fIsAskingLock = false;
  TimePoint fNextLock;
  size_t fOpenRequests = 0;
  bool fIsArchiving = false;
  bool fIsResigning = false;
  FunctionTask fRunner;
};

}  // namespace easy
