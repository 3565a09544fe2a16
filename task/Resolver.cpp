#include "task/Resolver.h"

#include <netdb.h>
#include <sys/un.h>

#include <cstring>
#include <set>
#include <system_error>

#include "os/OSMutex.h"
#include "task/EventThread.h"

namespace easy {
namespace {

// Long enough for a whole pool to connect on one answer, short enough to follow a name that moves.
constexpr Milliseconds kAnswerLife{1000};

Result<Addresses> AskSystem(const Endpoint& endpoint, int flags) {
  if (endpoint.IsUnix()) {
    SocketAddress address{.size = sizeof(sockaddr_un)};
    auto& local = reinterpret_cast<sockaddr_un&>(address.storage);
    local.sun_family = AF_UNIX;
    endpoint.host.copy(local.sun_path, sizeof local.sun_path - 1);
    return Addresses{address};
  }
  const addrinfo hints{.ai_flags = flags | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* list = nullptr;
  const int error = getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(), &hints, &list);
  if (error != 0)
    return Status(Status::kNotFound, std::string("its name has no address: ") + gai_strerror(error));
  Addresses addresses;
  for (const addrinfo* entry = list; entry != nullptr; entry = entry->ai_next) {
    addresses.push_back({.size = entry->ai_addrlen});
    std::memcpy(&addresses.back().storage, entry->ai_addr, entry->ai_addrlen);
  }
  freeaddrinfo(list);
  return addresses;
}

}  // namespace

Result<Addresses> ResolveBlocking(const Endpoint& endpoint) { return AskSystem(endpoint, 0); }

struct Resolver::Lookup {
  OSMutex mutex;
  std::optional<Result<Addresses>> answer;
  TimePoint staleAt = TimePoint::max();
  std::set<Task*> waiting;

  void Answer(Result<Addresses> addresses) {
    const OSMutexLocker locker(mutex);
    answer = std::move(addresses);
    staleAt = Now() + kAnswerLife;
    for (Task* task : std::exchange(waiting, {})) task->Signal(Task::kUpdateEvent);
  }
};

std::optional<Result<Addresses>> Resolver::Find(const Endpoint& endpoint, Task& task) {
  if (Result<Addresses> literal = AskSystem(endpoint, AI_NUMERICHOST); literal.Ok()) return literal;
  std::erase_if(fLookups, [](const auto& entry) {
    const OSMutexLocker locker(entry.second->mutex);
    return entry.second->staleAt < Now();
  });
  std::shared_ptr<Lookup>& lookup = fLookups[endpoint.ToString()];
  if (!lookup) {
    lookup = std::make_shared<Lookup>();
    try {
      StartQuietThread("easy-resolver", [lookup, endpoint, resolve = fResolve] {
        lookup->Answer(resolve(endpoint));
      }).detach();
    } catch (const std::system_error& error) {
      lookup->Answer(Status(Status::kFailed, std::string("cannot look its name up: ") + error.what()));
    }
  }
  const OSMutexLocker locker(lookup->mutex);
  if (!lookup->answer) lookup->waiting.insert(&task);
  return lookup->answer;
}

void Resolver::Forget(Task& task) {
  for (const auto& [name, lookup] : fLookups) {
    const OSMutexLocker locker(lookup->mutex);
    lookup->waiting.erase(&task);
  }
}

}  // namespace easy
