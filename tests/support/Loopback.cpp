#include "tests/support/Loopback.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <random>
#include <stdexcept>

namespace easy::test {
namespace {

// With their bus ports, these stay below the kernel's own range and clear of Redis's defaults.
constexpr int kFirstPort = 11300;
constexpr int kLastPort = 16300;
constexpr int kBusOffset = 10000;

FileDescriptor Open(uint16_t port, int (*attach)(int, const sockaddr*, socklen_t)) {
  FileDescriptor descriptor(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int on = 1;
  setsockopt(descriptor.Get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  setsockopt(descriptor.Get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  if (attach(descriptor.Get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return {};
  return descriptor;
}

// An abstract socket name is a lock that the kernel frees when the process ends, however it ends.
bool Claim(int port) {
  const int lock = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  sockaddr_un name{AF_UNIX};
  ("easy-test-port-" + std::to_string(port)).copy(name.sun_path + 1, sizeof name.sun_path - 1);
  if (bind(lock, reinterpret_cast<const sockaddr*>(&name), sizeof name) == 0) return true;
  const FileDescriptor unused(lock);
  return false;
}

bool IsUnused(int port) { return Open(static_cast<uint16_t>(port), bind).IsOpen(); }

}  // namespace

uint16_t FreePort() {
  std::random_device random;
  for (int attempt = 0; attempt < 1000; ++attempt) {
    const int port = std::uniform_int_distribution(kFirstPort, kLastPort)(random);
    if (Claim(port) && IsUnused(port) && IsUnused(port + kBusOffset)) return static_cast<uint16_t>(port);
  }
  throw std::runtime_error("no free port");
}

FileDescriptor Listen(uint16_t port, int backlog) {
  FileDescriptor listener = Open(port, bind);
  if (listen(listener.Get(), backlog) != 0) return {};
  return listener;
}

FileDescriptor Connect(uint16_t port) { return Open(port, connect); }

bool SendAll(const FileDescriptor& socket, std::string_view bytes) {
  return send(socket.Get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

std::string Receive(const FileDescriptor& socket) {
  std::array<char, 16384> chunk{};
  const ssize_t size = recv(socket.Get(), chunk.data(), chunk.size(), 0);
  return size > 0 ? std::string(chunk.data(), size) : "";
}

std::string Loopback(uint16_t port) { return "127.0.0.1:" + std::to_string(port); }

}  // namespace easy::test
