#pragma once

#include <map>

#include "module/roles/rounds/RoundDesk.h"

namespace easy {

// The desks of the rounds that this node has been asked about lately. Recall() is for any thread, and all
// else for the event thread.
class RoundDesks final : public RedisObserver {
 public:
  using Desk = std::shared_ptr<RoundDesk>;
  using DeskCallback = std::function<void(const Result<Desk>&)>;

  RoundDesks(Services& services, RoundStore& store);

  // The verdict on a hopeless claim, if memory knows it and would have heard of a change.
  std::optional<Verdict> Recall(std::string_view round, std::string_view account);
  // Null unless it is open already.
  Desk Find(std::string_view round) const;
  // `done` runs exactly once, by the deadline. Calls that wait together cause one lookup.
  void Open(std::string_view round, TimePoint deadline, DeskCallback done);

  void OnKeyChanged(std::string_view key) override;
  void OnForgotten() override;

  // Sends the counts, and tells whether any are still on their way.
  bool Report();
  void Close() { fIsClosed = true; }

 private:
  struct Entry {
    Desk desk;
    TimePoint lastUsed;
  };
  struct Waiter {
    TimePoint deadline;
    DeskCallback done;
  };

  void EndOpening(const std::string& round, const Result<Desk>& desk);
  TimePoint Tend();
  TimePoint FailLateWaiters(TimePoint now);

  Services& fServices;
  RoundStore& fStore;
  OSMutex fMutex;  // for changing fOpen, and for reading it on another thread
  std::map<std::string, Entry, std::less<>> fOpen;
  std::vector<Desk> fReplaced;  // until nothing awaits them
  std::map<std::string, std::vector<Waiter>, std::less<>> fOpening;
  TimePoint fNextDeadline = TimePoint::max();  // no later than any waiter's
  TimePoint fNextReport;
  bool fIsClosed = false;
  FunctionTask fTimer;
};

}  // namespace easy
