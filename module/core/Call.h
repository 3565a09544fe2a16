#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "module/core/Responder.h"
#include "os/Clock.h"
#include "os/OSQueue.h"

namespace easy {

class CallMeter;
class Dispatcher;
class Waiter;

// One invocation of a role, or work of the module's own that must keep order with those. The
// dispatcher owns it from the start until it ends. Once queued, event thread only.
class Call {
 public:
  Call() = default;
  virtual ~Call() = default;
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  // The Redis key that gives the call its place in order; empty when it needs none.
  std::string_view Key() const { return fKey; }
  uint64_t KeyHash() const { return fKeyHash; }
  TimePoint Arrival() const { return fArrival; }
  TimePoint Deadline() const { return fDeadline; }

 protected:
  // Runs when the earlier calls for the key have ended. It must lead to exactly one of the endings
  // below by the deadline, and they destroy the call.
  virtual void Run() = 0;

  template <typename Struct>
  void Finish(Struct result) {
    result.size = sizeof result;
    fResponder.Succeed(&result);
    Retire();
  }
  void End(const Status& status);
  void Fail(QTSS_Error error, std::string_view message);

  // Has the statistics count this call as a cache hit, as they do one that Recall() answers.
  void NoteCacheHit() { fIsCacheHit = true; }

  const void* RawParams() const { return fSpill ? fSpill.get() : fRoom.data(); }

 private:
  friend class Dispatcher;
  friend class KeyOrder;

  // Copies the key, and gives room for the parameters.
  std::span<std::byte> Keep(std::string_view key, uint64_t keyHash, size_t paramsBytes = 0);
  void Retire();

  Dispatcher* fDispatcher = nullptr;
  std::string_view fKey;
  uint64_t fKeyHash = 0;
  TimePoint fArrival = Now();
  TimePoint fDeadline;
  Responder fResponder;
  Waiter* fWaiter = nullptr;
  bool fWrites = false;
  bool fIsHosts = false;
  bool fIsCacheHit = false;
  const char* fRoleName = nullptr;
  CallMeter* fMeter = nullptr;  // null for a call that is not counted
  std::string fClient;
  OSQueueElem<Call> fElem{this};
  // One thread makes a call and another frees it, which is the dearest way to use the heap. So the usual
  // parameters and key lie in the call itself.
  std::unique_ptr<std::byte[]> fSpill;
  alignas(std::max_align_t) std::array<std::byte, 288> fRoom;
};

}  // namespace easy
