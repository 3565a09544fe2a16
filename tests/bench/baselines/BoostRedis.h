#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

#include "tests/bench/harness/Plan.h"
#include "tests/bench/harness/Verdict.h"

namespace easy::bench {

inline constexpr const char* kBoostRedis = "boost_redis";

// The commands of one operation, which are sent together.
class BoostRequest {
 public:
  virtual void Push(std::initializer_list<std::string_view> command) = 0;

 protected:
  ~BoostRequest() = default;
};

// A run of operations, by number. `isRight` sees the scalars of all the replies, in order, as text.
struct Exchanges {
  std::function<void(size_t, BoostRequest&)> write;
  std::function<bool(size_t, std::span<const std::string_view>)> isRight;
};

// Boost.Redis at its best: one connection with automatic pipelining, on a loop that runs
// on the driver's own thread. Each of kInFlight slots reuses its buffers and starts its next operation
// from the completion of its last. This header keeps Boost out of every other file.
#ifdef EASY_HAS_BOOST_REDIS
Driver OnBoostRedis(uint16_t port, Exchanges exchanges);
#else
inline Driver OnBoostRedis(uint16_t /*port*/, const Exchanges& /*exchanges*/) {
  throw Unavailable("built without Boost 1.91 or later, which scripts/bench fetches if it finds micromamba");
}
#endif

}  // namespace easy::bench
