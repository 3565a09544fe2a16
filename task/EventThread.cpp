#include "task/EventThread.h"

#include <event2/event.h>
#include <pthread.h>
#include <sys/eventfd.h>

#include <csignal>
#include <future>
#include <system_error>

namespace easy {
namespace {

// Tasks may wake each other this many times before the sockets get their turn.
constexpr size_t kChainedRuns = 16;
constexpr std::chrono::microseconds kLongestPoll{250};
// After a poll that found nothing in time, because Redis is far or the cores are busy, there is none for this
// many times as long.
constexpr int kRestAfterVainPoll = 10;

event_base* NewBase(EventThread::Changes changes) {
  const std::unique_ptr<event_config, void (*)(event_config*)> config(event_config_new(), event_config_free);
  event_config_set_flag(config.get(), EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_IGNORE_ENV);
  if (changes == EventThread::kDeferred)
    event_config_set_flag(config.get(), EVENT_BASE_FLAG_EPOLL_USE_CHANGELIST);
  event_base* base = event_base_new_with_config(config.get());
  if (base == nullptr) throw std::system_error(errno, std::generic_category(), "cannot make an event loop");
  return base;
}

}  // namespace

std::thread StartQuietThread(const char* name, std::function<void()> work) {
  return std::thread([name, work = std::move(work)] {
    sigset_t all;
    sigfillset(&all);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&all, fault);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    pthread_setname_np(pthread_self(), name);
    work();
  });
}

EventThread::EventThread(Changes changes)
    : fBase(NewBase(changes), event_base_free),
      fBell(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      fPostman(*this, [this] { return RunPosted(); }) {
  if (!fBell.IsOpen()) throw std::system_error(errno, std::generic_category(), "cannot make an event loop");
  // Edge-triggered, so the bell never has to be read.
  fBellWatch.reset(event_new(
      Base(), fBell.Get(), EV_READ | EV_PERSIST | EV_ET, [](int, short, void*) {}, nullptr));
  event_add(fBellWatch.get(), nullptr);
}

EventThread::~EventThread() {
  Stop();
  while (RunTasks()) {
  }
}

void EventThread::Start(const char* name) {
  fThread = StartQuietThread(name, [this] { Loop(); });
}

void EventThread::Loop() {
  fRunner = std::this_thread::get_id();
  for (;;) {
    const bool more = RunTasks();
    if (fStopping) break;
    if (more || !Poll()) event_base_loop(Base(), EVLOOP_ONCE | (more ? EVLOOP_NONBLOCK : 0));
  }
  fRunner = std::thread::id();
}

void EventThread::Stop() {
  fStopping = true;
  fPostman.Wake();
  if (!IsCurrent() && fThread.joinable()) fThread.join();
}

void EventThread::Post(std::function<void()> work) {
  {
    const OSMutexLocker locker(fMutex);
    fPosted.push_back(std::move(work));
  }
  fPostman.Wake();
}

void EventThread::Invoke(const std::function<void()>& work) {
  if (IsCurrent()) return work();
  const auto task = std::make_shared<std::packaged_task<void()>>(work);
  std::future<void> done = task->get_future();
  Post([task] { (*task)(); });
  done.get();
}

void EventThread::Schedule(Task& task) {
  bool ring = false;
  {
    const OSMutexLocker locker(fMutex);
    fSignalled.EnQueue(task.fElem);
    ring = std::exchange(fAsleep, false);
  }
  if (ring && !IsCurrent()) eventfd_write(fBell.Get(), 1);
}

void EventThread::Forget(Task& task) {
  const OSMutexLocker locker(fMutex);
  task.fElem.Remove();
}

// Tells whether tasks are left over.
bool EventThread::RunTasks() {
  size_t budget = 0;
  for (size_t runs = 0;; ++runs) {
    Task* task = nullptr;
    {
      const OSMutexLocker locker(fMutex);
      if (runs == 0) budget = fSignalled.GetLength() + kChainedRuns;
      fAsleep = fSignalled.GetLength() == 0;
      if (fAsleep || runs == budget) return !fAsleep;
      task = fSignalled.DeQueue();
    }
    task->RunOnce();
  }
}

// Tells whether a task has been signalled.
bool EventThread::Poll() {
  if (!fIsHurried || !fIsHurried()) return false;
  const TimePoint start = Now();
  if (start < fNextPoll) return false;
  do {
    std::this_thread::yield();
    if (const auto spent = Now() - start; spent > kLongestPoll) {
      fNextPoll = start + spent * kRestAfterVainPoll;
      return false;
    }
    event_base_loop(Base(), EVLOOP_ONCE | EVLOOP_NONBLOCK);
    const OSMutexLocker locker(fMutex);
    if (!fAsleep) return true;
  } while (fIsHurried());
  return false;
}

TimePoint EventThread::RunPosted() {
  std::vector<std::function<void()>> posted;
  {
    const OSMutexLocker locker(fMutex);
    posted.swap(fPosted);
  }
  for (const std::function<void()>& work : posted) work();
  return TimePoint::max();
}

}  // namespace easy
