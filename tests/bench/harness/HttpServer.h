#pragma once

#include "tests/bench/harness/HttpClient.h"
#include "tests/bench/harness/Turn.h"

namespace easy::bench {

// A streaming_stub on the turn's Redis that is ready, and whose CPU the turn counts as its own.
class HttpServer {
 public:
  explicit HttpServer(Turn& turn, const std::string& moduleSettings = "");

  uint16_t Port() const { return fPort; }

  // The bytes of a call to a role.
  static std::string Post(std::string_view role, std::string_view json);
  // The server's emptiest reply.
  static Requests Healthz();

 private:
  const test::TempDir fFolder;
  const uint16_t fPort;
  test::ChildProcess fProcess;
};

}  // namespace easy::bench
