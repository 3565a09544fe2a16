#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace easy {

// Lets one thread wait for one word from another. The waiter may destroy it as soon as Wait() returns.
class Waiter {
 public:
  // Spins for up to `spin` before it sleeps, as waking a sleeper costs more than a round trip to Redis.
  // Tells whether the spin was enough.
  bool Wait(std::chrono::microseconds spin);
  void Release();

 private:
  enum : uint32_t { kAwake, kAsleep, kReleased };

  std::atomic<uint32_t> fState = kAwake;
};

}  // namespace easy
