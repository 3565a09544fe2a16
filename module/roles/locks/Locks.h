#pragma once

#include "EasyLocks.h"
#include "module/roles/Services.h"

namespace easy {

// Distributed locks, which Redis's clock expires. Every action is safe to repeat. Event thread only.
class Locks {
 public:
  struct Hold {
    std::string_view lock;
    std::string_view owner;
    int64_t fence = 0;
    Milliseconds ttl{};
  };
  // `acquired` tells whether the action took effect.
  using Done = std::function<void(const Result<Easy_Lock>&)>;

  explicit Locks(Services& services);

  void Acquire(const Hold& hold, TimePoint deadline, Done done) {
    Send("acquire", hold, deadline, std::move(done));
  }
  void Renew(const Hold& hold, TimePoint deadline, Done done) {
    Send("renew", hold, deadline, std::move(done));
  }
  void Release(const Hold& hold, TimePoint deadline, Done done) {
    Send("release", hold, deadline, std::move(done));
  }
  void Read(std::string_view lock, TimePoint deadline, Done done) {
    Send("read", {lock}, deadline, std::move(done));
  }

 private:
  void Send(std::string_view action, const Hold& hold, TimePoint deadline, Done done);

  Services& fServices;
  const Script fScript;
};

}  // namespace easy
