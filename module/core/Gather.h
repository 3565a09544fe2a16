#pragma once

#include <functional>
#include <memory>

#include "os/Status.h"

namespace easy {

// Joins requests that run side by side: give each callback a copy. `done` runs with the first
// failure, or with success, when the last copy has called Arrive(). Event thread only.
class Gather {
 public:
  Gather(size_t parts, std::function<void(const Status&)> done)
      : fState(std::make_shared<State>(State{parts, {}, std::move(done)})) {
    if (parts == 0) fState->done({});
  }

  void Arrive(const Status& status) const {
    if (fState->failure.Ok()) fState->failure = status;
    if (--fState->parts == 0) fState->done(fState->failure);
  }

 private:
  struct State {
    size_t parts;
    Status failure;
    std::function<void(const Status&)> done;
  };

  std::shared_ptr<State> fState;
};

using StatusCallback = std::function<void(const Status&)>;

}  // namespace easy
