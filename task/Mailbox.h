#pragma once

#include "task/EventThread.h"

namespace easy {

// Brings work from any thread to its owner's, and drops what arrives after the owner has gone.
class Mailbox {
 public:
  explicit Mailbox(EventThread& thread) : fThread(thread) {}
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;

  // The work never runs inside this call.
  void Post(std::function<void()> work) const {
    fThread.Post([alive = std::weak_ptr(fAlive), work = std::move(work)] {
      if (!alive.expired()) work();
    });
  }

  // On the owner's thread, it runs at once.
  template <typename Work>
  void Deliver(Work work) const {
    fThread.IsCurrent() ? work() : Post(std::move(work));
  }

 private:
  EventThread& fThread;
  const std::shared_ptr<bool> fAlive = std::make_shared<bool>();
};

}  // namespace easy
