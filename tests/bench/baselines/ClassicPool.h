#pragma once

#include <deque>
#include <mutex>
#include <string>

#include "tests/bench/baselines/Hiredis.h"
#include "tests/bench/fleet/Fleet.h"
#include "tests/bench/harness/Bench.h"

namespace easy::bench {

// EasyCMS's design: a caller borrows a blocking connection from a FIFO and makes one round trip a command.
// With one connection it is that pool's predecessor, which callers took turns to lock. Thread-safe.
class ClassicPool {
 public:
  static constexpr size_t kConnections = 16;
  static constexpr size_t kThreads = 16;

  struct Route {
    std::string ip;
    std::string httpPort;
    std::string rtspPort;
    bool isOn = false;
  };

  ClassicPool(uint16_t port, size_t connections);

  // HMSET, then EXPIRE.
  void SetDevice(const Camera& camera, std::string_view ttlSeconds);

  // EXISTS, then two HMGETs for a live stream; otherwise KEYS, and an HMGET for each media node.
  Route GetAssociatedDarwin(const Camera& camera);

  // GET, and then SETEX for a new window or DECR. It races, and can leave a key with no TTL.
  bool RateLimit(std::string_view key, int64_t limit, std::string_view windowSeconds);

  // The classic flash sale: HEXISTS, LPOP and HSET. A crash between the last two loses the code.
  std::string ClaimCode(std::string_view account);

 private:
  class Loan;

  std::mutex fMutex;  // guards fIdle; a lone connection is held under it
  std::deque<Hiredis> fConnections;
  std::deque<Hiredis*> fIdle;
};

// The module, then the two baselines that every comparison has: `classic_pool` and `locked_connection`.
Contest AgainstClassic(std::function<void(Turn&)> module,
                       const std::function<void(Turn&, ClassicPool&)>& classic, double target);

}  // namespace easy::bench
