#pragma once

#include "EasyStatistics.h"
#include "module/core/Gather.h"
#include "module/roles/Services.h"

namespace easy {

// Takes this node's call log to Redis once a second, and reads the whole cluster's back. A flush is sent
// until it is confirmed, while the log goes on gathering, so an outage loses no count. Event thread only.
class CallStatistics {
 public:
  static constexpr int64_t kDaysKept = 7;

  explicit CallStatistics(Services& services);

  // Both take in this node's calls up to now, and their results live only during `done`.
  void ReadCounts(int64_t days, TimePoint deadline,
                  std::function<void(Result<std::vector<Easy_CallStats>>)> done);
  void ReadLatest(std::string_view api, TimePoint deadline,
                  std::function<void(Result<std::vector<Easy_LatestCall>>)> done);

  // Starts the last flush.
  void Stop();
  bool IsFlushing() const { return fIsFlushing; }

 private:
  struct Waiter {
    TimePoint deadline;
    StatusCallback done;
  };

  void Flush(TimePoint deadline, StatusCallback done);
  void FlushFor(std::vector<Waiter> waiters);
  CallLog::Tallies TakeTallies();
  Args Encode(const CallLog::Tallies& tallies);

  Services& fServices;
  const Script fScript;
  std::array<int64_t, CallLog::kMaxRoles> fHitsTaken{};
  int64_t fFlushes = 0;
  int64_t fCalls = 0;
  Args fUnconfirmed;
  bool fIsFlushing = false;
  bool fIsStopped = false;
  std::vector<Waiter> fWaiters;  // for the flush after this one
  FunctionTask fTimer;
};

}  // namespace easy
