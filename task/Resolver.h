#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "os/Endpoint.h"
#include "task/Socket.h"

namespace easy {

using Addresses = std::vector<SocketAddress>;

// Asks the system, which may block for many seconds.
Result<Addresses> ResolveBlocking(const Endpoint& endpoint);

// Finds addresses without blocking the event thread, which alone may touch it. Tasks that ask for
// one name share one lookup. That runs on a thread nobody waits for, as it cannot be interrupted.
class Resolver {
 public:
  using Function = std::function<Result<Addresses>(const Endpoint&)>;

  explicit Resolver(Function resolve = ResolveBlocking) : fResolve(std::move(resolve)) {}

  // Gives nothing while the lookup runs; `task` then gets kUpdateEvent, and should ask again.
  std::optional<Result<Addresses>> Find(const Endpoint& endpoint, Task& task);

  // A task that has asked must say so before it dies.
  void Forget(Task& task);

 private:
  struct Lookup;

  Function fResolve;
  std::map<std::string, std::shared_ptr<Lookup>> fLookups;
};

}  // namespace easy
