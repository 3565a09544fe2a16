#pragma once

#include <string>
#include <string_view>

#include "os/Status.h"

namespace easy {

// An error reply, understood. Servers word their messages differently, so this goes by error codes,
// also when a script has wrapped one.
struct Refusal {
  enum Kind {
    kOther,        // about this request alone
    kNoScript,     // send the source
    kMoved,        // the slot has another master
    kAsk,          // the key is with another master, for now
    kTryAgain,     // the slot is on the move
    kNotServing,   // passes by itself: wait, and try again
    kNotMaster,    // find the master, and try again
    kNeedsFixing,  // lasts until an operator acts
    kCutShort      // the same, but a script had begun
  };

  explicit Refusal(std::string_view error);

  // Whether a failure is about one key alone, and would never pass.
  static bool IsWrongType(const Status& failure);

  Kind kind = kOther;
  std::string message;  // the cause in plain words, with its remedy; then Redis's own in brackets
};

}  // namespace easy
