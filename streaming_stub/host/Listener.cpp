#include "streaming_stub/host/Listener.h"

#include <event2/event.h>
#include <event2/listener.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/resource.h>

#include "os/Text.h"
#include "streaming_stub/host/Address.h"
#include "streaming_stub/host/Log.h"

namespace easy::stub {
namespace {

constexpr int kBacklog = 65535;  // the kernel lowers it to net.core.somaxconn
constexpr timeval kPause{1, 0};

void Pause(evconnlistener* listener, void* /*context*/) {
  Log(LogLevel::kWarning, "cannot accept connections: {}; raise the limit on open files (ulimit -n)",
      ErrnoText(errno));
  evconnlistener_disable(listener);
  const auto resume = [](int, short, void* paused) {
    evconnlistener_enable(static_cast<evconnlistener*>(paused));
  };
  event_base_once(evconnlistener_get_base(listener), -1, EV_TIMEOUT, resume, listener, &kPause);
}

}  // namespace

Result<Listener> Listener::Open(EventThread& thread, const Endpoint& endpoint, std::string_view key) {
  const auto failure = [&](std::string_view cause) {
    return Status(Status::kFailed,
                  fmt::format("cannot listen on {}: {}; change {}", endpoint.ToString(), cause, key));
  };
  Result<SocketAddress> address = Resolve(endpoint);
  if (!address.Ok()) return failure(address.GetStatus().Message());
  auto* local = reinterpret_cast<sockaddr*>(&address->storage);
  evconnlistener* socket = evconnlistener_new_bind(
      thread.Base(), nullptr, nullptr, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE,
      kBacklog, local, static_cast<int>(address->size));
  if (socket == nullptr) return failure(ErrnoText(errno));
  evconnlistener_set_error_cb(socket, Pause);
  const int descriptor = evconnlistener_get_fd(socket);
  const int on = 1;
  setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);  // accepted sockets inherit it
  getsockname(descriptor, local, &address->size);
  // The port is in the same place in both families.
  return Listener{{socket, evconnlistener_free},
                  {endpoint.host, ntohs(reinterpret_cast<sockaddr_in*>(local)->sin_port)}};
}

void RaiseDescriptorLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace easy::stub
