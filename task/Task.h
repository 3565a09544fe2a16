#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

#include "os/Clock.h"
#include "os/OSQueue.h"

struct event;

namespace easy {

class EventThread;

struct EventDeleter {
  void operator()(event* watch) const;
};
using EventPointer = std::unique_ptr<event, EventDeleter>;

// Work that runs on one EventThread for life, whenever it is signalled or its timer ends.
// Make and destroy it on that thread, or while the thread is not running.
class Task {
 public:
  using EventFlags = uint32_t;
  static constexpr EventFlags kKillEvent = 0x01;
  static constexpr EventFlags kIdleEvent = 0x02;  // the delay that Run() asked for is over
  static constexpr EventFlags kStartEvent = 0x04;
  static constexpr EventFlags kTimeoutEvent = 0x08;
  static constexpr EventFlags kReadEvent = 0x10;
  static constexpr EventFlags kWriteEvent = 0x20;
  static constexpr EventFlags kUpdateEvent = 0x40;

  static constexpr int64_t kDelete = -1;
  static constexpr int64_t kWait = 0;

  explicit Task(EventThread& thread);
  virtual ~Task();
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;

  // From any thread. Events merge, so many signals cost one run, which never starts inside this call.
  void Signal(EventFlags events);

  EventThread& Thread() const { return fThread; }

 protected:
  // Takes the events that have come since the last call. Run() must, or it is run again at once.
  EventFlags GetEvents() { return fEvents.fetch_and(kAlive) & ~kAlive; }

  // Gives kWait to sleep until a signal, a number of milliseconds to sleep at most, or kDelete
  // for the thread to delete a task that was made with `new` and has no other owner.
  virtual int64_t Run() = 0;

  // The result of Run() that sleeps until `when`; TimePoint::max() is never.
  static int64_t SleepUntil(TimePoint when) {
    return when == TimePoint::max() ? kWait : MillisecondsUntil(when);
  }

 private:
  friend class EventThread;
  static constexpr EventFlags kAlive = 0x80000000;  // queued or running

  void RunOnce();

  EventThread& fThread;
  std::atomic<EventFlags> fEvents = 0;
  OSQueueElem<Task> fElem{this};
  EventPointer fTimer;
};

// A task that is one function, for an owner that is not a task itself.
class FunctionTask final : public Task {
 public:
  // `run` gives the time of its next run, or TimePoint::max().
  FunctionTask(EventThread& thread, std::function<TimePoint()> run) : Task(thread), fRun(std::move(run)) {}

  void Wake() { Signal(kUpdateEvent); }

 private:
  int64_t Run() override {
    GetEvents();
    return SleepUntil(fRun());
  }

  std::function<TimePoint()> fRun;
};

}  // namespace easy
