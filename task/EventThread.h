#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "os/File.h"
#include "os/OSMutex.h"
#include "os/OSQueue.h"
#include "task/Task.h"

struct event_base;

namespace easy {

// One libevent loop and the queue of tasks that have been signalled. It outlives its tasks.
// It wakes through a descriptor of its own, so it needs none of libevent's process-wide locking,
// which a plugin must not install: only this thread may touch Base() while it runs.
class EventThread {
 public:
  // When the kernel hears what a socket waits for. Deferring saves evhttp many system calls, but is
  // unsafe in a plugin: a closed socket stays watched if the host has forked a copy of it.
  enum Changes { kAtOnce, kDeferred };

  // Throws std::system_error when the process is out of descriptors.
  explicit EventThread(Changes changes = kAtOnce);
  // Stops, and then runs what is still signalled, so that killed tasks die.
  ~EventThread();
  EventThread(const EventThread&) = delete;
  EventThread& operator=(const EventThread&) = delete;

  // Runs the loop on a new thread that takes no signals...
  void Start(const char* name);
  // ...or on this one, until Stop().
  void Loop();
  // From any thread. From another one, it waits for the thread that Start() made.
  void Stop();

  // Before it starts: while `isHurried` says so, the loop polls for a moment before it sleeps, as it costs a
  // sender more to wake an idle core than to send. It gives way to any other thread meanwhile.
  void PollWhile(std::function<bool()> isHurried) { fIsHurried = std::move(isHurried); }

  // From any thread: runs `work` on this one, in order, never inside this call.
  void Post(std::function<void()> work);
  // Runs `work` on this thread, which must be running, and waits for it.
  void Invoke(const std::function<void()>& work);

  bool IsCurrent() const { return fRunner.load(std::memory_order_relaxed) == std::this_thread::get_id(); }
  event_base* Base() const { return fBase.get(); }

 private:
  friend class Task;

  void Schedule(Task& task);
  void Forget(Task& task);
  bool RunTasks();
  bool Poll();
  TimePoint RunPosted();

  std::unique_ptr<event_base, void (*)(event_base*)> fBase;
  FileDescriptor fBell;
  EventPointer fBellWatch;

  OSMutex fMutex;  // guards the three members below
  OSQueue<Task> fSignalled;
  std::vector<std::function<void()>> fPosted;
  bool fAsleep = false;

  std::function<bool()> fIsHurried;
  TimePoint fNextPoll;
  FunctionTask fPostman;
  std::atomic<bool> fStopping = false;
  std::atomic<std::thread::id> fRunner;
  std::thread fThread;
};

// A thread that takes no signals: they are the host's, and SIGPIPE would end the process.
std::thread StartQuietThread(const char* name, std::function<void()> work);

}  // namespace easy
