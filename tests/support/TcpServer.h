#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <thread>

#include "tests/support/Loopback.h"

namespace easy::test {

// Serves each connection to a free loopback port on a thread of its own. `serve` must return
// when its socket ends, as the destructor ends them all.
class TcpServer {
 public:
  explicit TcpServer(std::function<void(const FileDescriptor&)> serve);
  ~TcpServer();

  uint16_t Port() const { return fPort; }
  std::string Url() const { return "redis://" + Loopback(fPort); }
  int Accepted() const { return fAccepted; }

 private:
  struct Connection {
    FileDescriptor socket;
    std::atomic<bool> ended = false;
    std::jthread thread;
  };

  void Accept();

  std::function<void(const FileDescriptor&)> fServe;
  uint16_t fPort = FreePort();
  FileDescriptor fListener = Listen(fPort);
  std::atomic<int> fAccepted = 0;
  std::list<Connection> fConnections;
  std::thread fAcceptor;
};

}  // namespace easy::test
