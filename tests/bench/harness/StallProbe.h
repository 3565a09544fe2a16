#pragma once

#include <atomic>
#include <thread>

#include "tests/bench/harness/Usage.h"
#include "tests/support/LoadedModule.h"

namespace easy::bench {

// Asks the module's thread for a trifle every millisecond, and notes how much CPU that thread spends on
// other things first. Unlike the wait itself, this does not depend on what else the machine runs.
class StallProbe {
 public:
  explicit StallProbe(test::LoadedModule& module);

  // The longest since the last time.
  Microseconds Take() { return fLongest.exchange({}); }

 private:
  void Probe();

  test::LoadedModule& fModule;
  clockid_t fClock = 0;  // of the module's thread
  std::atomic<Microseconds> fLongest{};
  std::jthread fThread;
};

}  // namespace easy::bench
