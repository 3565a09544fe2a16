#include "task/Task.h"

#include <event2/event.h>

#include "task/EventThread.h"

namespace easy {

void EventDeleter::operator()(event* watch) const { event_free(watch); }

Task::Task(EventThread& thread)
    : fThread(thread),
      fTimer(evtimer_new(
          thread.Base(), [](int, short, void* task) { static_cast<Task*>(task)->Signal(kIdleEvent); },
          this)) {}

Task::~Task() { fThread.Forget(*this); }

void Task::Signal(EventFlags events) {
  if ((fEvents.fetch_or(events | kAlive) & kAlive) == 0) fThread.Schedule(*this);
}

void Task::RunOnce() {
  const int64_t delay = Run();
  if (delay < 0) {
    delete this;
    return;
  }
  if (delay == kWait) {
    evtimer_del(fTimer.get());
  } else {
    const timeval interval{delay / 1000, delay % 1000 * 1000};
    evtimer_add(fTimer.get(), &interval);
  }
  EventFlags quiet = kAlive;
  if (!fEvents.compare_exchange_strong(quiet, 0)) fThread.Schedule(*this);
}

}  // namespace easy
