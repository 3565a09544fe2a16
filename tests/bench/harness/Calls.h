#pragma once

#include "EasyPlugin.h"
#include "tests/bench/harness/Plan.h"

namespace easy::bench {

// A run of calls to one role, by operation number. Both functions may run on any thread.
struct Calls {
  QTSS_Role role = 0;
  std::function<const void*(size_t)> params;         // prepared ahead, so that a driver only points
  std::function<bool(size_t, const void*)> isRight;  // judges a result; empty for a role that gives none
};

// One host thread that dispatches whenever fewer than kInFlight calls are open.
Driver Dispatching(const Easy_Module& module, Calls calls);

// Host threads that use the blocking form.
Driver Blocking(const Easy_Module& module, size_t threads, Calls calls);

}  // namespace easy::bench
