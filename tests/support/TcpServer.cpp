#include "tests/support/TcpServer.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cerrno>
#include <stdexcept>

namespace easy::test {

TcpServer::TcpServer(std::function<void(const FileDescriptor&)> serve) : fServe(std::move(serve)) {
  if (!fListener.IsOpen()) throw std::runtime_error("cannot listen on " + Loopback(fPort));
  fAcceptor = std::thread([this] { Accept(); });
}

TcpServer::~TcpServer() {
  shutdown(fListener.Get(), SHUT_RDWR);
  fAcceptor.join();
  for (const Connection& connection : fConnections) shutdown(connection.socket.Get(), SHUT_RDWR);
}

void TcpServer::Accept() {
  for (;;) {
    FileDescriptor socket(accept4(fListener.Get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!socket.IsOpen() && errno == EINVAL) return;
    if (!socket.IsOpen()) continue;
    const int on = 1;
    setsockopt(socket.Get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    ++fAccepted;
    fConnections.remove_if([](const Connection& connection) { return connection.ended.load(); });
    Connection& connection = fConnections.emplace_back();
    connection.socket = std::move(socket);
    connection.thread = std::jthread([this, &connection] {
      fServe(connection.socket);
      // First, so that the next connection of a peer that saw this one end finds it to reap.
      connection.ended = true;
      shutdown(connection.socket.Get(), SHUT_RDWR);
    });
  }
}

}  // namespace easy::test
