#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <thread>

#include "tests/bench/fleet/Fleet.h"
#include "tests/support/LoadedModule.h"

namespace easy::bench {

// Registers one more camera every 5 ms, whatever became of the last, and notes how each call ends.
class Traffic {
 public:
  // The cameras that it may need, for two minutes.
  static constexpr size_t kCameras = 24'000;

  // Starts with camera `first`.
  Traffic(test::LoadedModule& module, const Fleet& fleet, size_t first);

  // Waits until the calls of 1.5 s in a row, all made after `fault`, have succeeded.
  // Gives the time at which the first of them did.
  TimePoint AwaitService(TimePoint fault) const;

  // The number of the next camera.
  size_t Next() const;
  void Stop();

 private:
  struct Call {
    TimePoint began;
    TimePoint ended;  // zero while it is open
    bool succeeded = false;
  };
  // Shared with the callbacks, which may outlive this object.
  struct Journal {
    std::mutex mutex;
    std::deque<Call> calls;
  };

  void Send(test::LoadedModule& module, const Easy_DeviceInfo_Params& params);

  const size_t fFirst;
  const std::shared_ptr<Journal> fJournal = std::make_shared<Journal>();
  std::jthread fThread;
};

}  // namespace easy::bench
