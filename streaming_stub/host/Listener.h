#pragma once

#include <memory>
#include <string_view>

#include "os/Endpoint.h"
#include "task/EventThread.h"

struct evconnlistener;

namespace easy::stub {

// A listening socket that accepts once it is given a callback. When the process is out of descriptors
// it pauses, and connections wait in the kernel. Free it only after its thread has stopped.
struct Listener {
  // `key` is the setting to name in an error.
  static Result<Listener> Open(EventThread& thread, const Endpoint& endpoint, std::string_view key);

  std::unique_ptr<evconnlistener, void (*)(evconnlistener*)> socket;
  Endpoint bound;  // with the port that the system chose for 0
};

// Takes all the descriptors that the system allows: each connection needs one.
void RaiseDescriptorLimit();

}  // namespace easy::stub
