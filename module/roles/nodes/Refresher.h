#pragma once

#include <deque>

#include "module/core/Gather.h"
#include "task/Task.h"

namespace easy {

// Keeps a copy of something in Redis fresh, one round of reading at a time, and lets any number of
// callers wait on the same round. Event thread only.
class Refresher {
 public:
  class Source {
   public:
    // Whether the copy may differ from Redis.
    virtual bool IsStale() const = 0;
    // Whether it is known to, which is worth a round though nobody waits.
    virtual bool HasChanged() const = 0;
    // A round should not begin before this, unless Wake() says otherwise.
    virtual TimePoint ReadyAt() const = 0;
    virtual void Read(StatusCallback done) = 0;

   protected:
    ~Source() = default;
  };

  Refresher(EventThread& thread, Source& source);

  bool IsFresh() const { return !fIsReading && !fSource.IsStale(); }
  // Runs `done` once the copy is at least as new as now, which may be at once.
  void WhenFresh(TimePoint deadline, StatusCallback done);
  // The source has changed its mind.
  void Wake() { fRunner.Wake(); }

 private:
  struct Waiting {
    int64_t round;
    TimePoint deadline;
    StatusCallback done;
  };

  TimePoint Run();
  void OnRead(const Status& status);
  void Complete(const Status& status, const std::function<bool(const Waiting&)>& isDone);

  Source& fSource;
  int64_t fRound = 0;  // the last that began
  bool fIsReading = false;
  TimePoint fRetryAt;
  std::deque<Waiting> fWaiting;
  TimePoint fNextDeadline = TimePoint::max();
  FunctionTask fRunner;
};

}  // namespace easy
