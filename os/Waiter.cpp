#include "os/Waiter.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/Clock.h"

namespace easy {

bool Waiter::Wait(std::chrono::microseconds spin) {
  if (fState.load(std::memory_order_acquire) == kReleased) return true;
  for (const TimePoint end = Now() + spin; Now() < end;) {
    if (fState.load(std::memory_order_acquire) == kReleased) return true;
  }
  uint32_t awake = kAwake;
  fState.compare_exchange_strong(awake, kAsleep);
  while (fState.load() != kReleased) syscall(SYS_futex, &fState, FUTEX_WAIT_PRIVATE, kAsleep, nullptr);
  return false;
}

// The wake may come after the object is gone, which a bare futex allows and atomic::notify_one does not.
void Waiter::Release() {
  if (fState.exchange(kReleased) == kAsleep) syscall(SYS_futex, &fState, FUTEX_WAKE_PRIVATE, 1);
}

}  // namespace easy
