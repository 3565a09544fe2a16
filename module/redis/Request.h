#pragma once

#include <memory>

#include "module/redis/Args.h"
#include "module/redis/Reply.h"
#include "module/redis/Script.h"
#include "module/redis/Slots.h"
#include "os/Clock.h"

namespace easy {

// One Redis command on its way. `done` runs exactly once, on the event thread, by the deadline.
struct Request {
  const Script* script = nullptr;  // if set, `args` is the key count, the keys and the arguments
  Args args;
  Slot slot = 0;
  TimePoint deadline;
  bool repeatable = true;  // running it twice gives the same result, so a broken link may resend it
  ReplyCallback done;
  bool needsReplica = false;  // it writes, and its outcome is unknown unless a replica confirms that
  size_t calls = 1;           // that wait for it

  // What the router has learnt on the way.
  bool pinned = false;  // meant for one server: never retried or redirected
  bool withSource = false;
  bool asking = false;
  bool mayHaveRun = false;
  int redirects = 0;
  int retries = 0;
};

using RequestPointer = std::unique_ptr<Request>;

}  // namespace easy
