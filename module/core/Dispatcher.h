#pragma once

#include <array>
#include <atomic>
#include <vector>

#include "module/core/CallLog.h"
#include "module/core/CallMeter.h"
#include "module/core/KeyOrder.h"
#include "module/core/Role.h"
#include "module/core/Settings.h"
#include "os/OSMutex.h"
#include "task/Task.h"

namespace easy {

// Takes calls from any thread, checks them, and runs them on the event thread in key order.
class Dispatcher {
 public:
  Dispatcher(EventThread& thread, Features& features, const Settings& settings);

  // From any thread. `waiter`, if any, is released once the call has completed. Tells whether that
  // is still to come.
  bool Dispatch(const Role& role, const void* params, const Responder& responder, Waiter* waiter = nullptr) {
    return Take(role, params, responder, waiter, nullptr, {});
  }
  // The same for the host's calls, which are counted. `place` is the role's in the catalogue.
  bool DispatchCounted(const Role& role, size_t place, Easy_Text client, const void* params,
                       const Responder& responder, Waiter* waiter = nullptr);
  CallLog& GetCallLog() { return fCallLog; }
  const CallMeter& MeterOf(size_t place) const { return fMeters[place]; }
  // From any thread: refuses the calls that come from now on.
  void Close();
  // From any thread: the host's calls that have not completed.
  int64_t Pending() const { return fPending.load(); }

  // Runs work of the module's own as a write to `key`, never inside this call. Event thread only.
  void Start(std::unique_ptr<Call> call, std::string_view key);
  // Event thread only.
  void Reconfigure(const Settings& settings);

 private:
  friend class Call;

  bool Take(const Role& role, const void* params, const Responder& responder, Waiter* waiter,
            CallMeter* meter, std::string_view client);
  // Gives the time since `arrival`, also when the statistics are off.
  TimePoint::duration Record(const char* role, std::string client, TimePoint arrival, bool failed,
                             bool cached);
  Status Admit(const Role& role, std::unique_ptr<Call> call);
  TimePoint RunCalls();
  void Retire(Call& call);
  std::atomic<uint32_t>& WritesTo(uint64_t keyHash) {
    return fPendingWrites[keyHash % fPendingWrites.size()];
  }

  Features& fFeatures;
  std::atomic<Milliseconds> fTimeout;
  std::atomic<int64_t> fMaxPending;
  std::atomic<bool> fClosed = false;
  // Memory may answer for a key only while its count is 0. Keys share counts, which costs only time.
  std::array<std::atomic<uint32_t>, 4096> fPendingWrites{};
  std::atomic<int64_t> fPending = 0;
  CallLog fCallLog;
  std::array<CallMeter, CallLog::kMaxRoles> fMeters;

  OSMutex fMutex;
  std::vector<Call*> fInbox;  // guarded by the mutex

  std::vector<Call*> fTaken;
  KeyOrder fOrder;
  OSQueue<Call> fReady;
  FunctionTask fRunner;
};

}  // namespace easy
