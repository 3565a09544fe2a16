#pragma once

#include "tests/bench/harness/HttpClient.h"
#include "tests/bench/harness/Turn.h"
#include "tests/support/Loopback.h"

namespace easy::bench {

// A streaming_stub on free ports that is ready.
class HttpServer {
 public:
  // `moduleSettings` name its Redis, and `hostSettings` are further keys for the top of the file.
  explicit HttpServer(const std::string& moduleSettings, const std::string& hostSettings = "");
  // On the turn's Redis. The turn counts its CPU as its own.
  explicit HttpServer(Turn& turn, const std::string& moduleSettings = "");

  uint16_t Port() const { return fPort; }
  uint16_t LinkPort() const { return fLinkPort; }
  uint16_t RtspPort() const { return fRtspPort; }
  test::ChildProcess& Process() { return fProcess; }

  // The body of the reply to one call. Throws unless it succeeds.
  std::string Call(std::string_view role, std::string_view json = "{}") const;
  // The command that runs simulated devices against it.
  test::Words Simulator(test::Words options) const;

  // The bytes of a call to a role.
  static std::string Post(std::string_view role, std::string_view json);
  // The server's emptiest reply.
  static Requests Healthz();

 private:
  std::string WriteSettings(std::string_view moduleSettings, std::string_view hostSettings) const;

  const test::TempDir fFolder;
  const uint16_t fPort = test::FreePort();
  const uint16_t fLinkPort = test::FreePort();
  const uint16_t fRtspPort = test::FreePort();
  test::ChildProcess fProcess;
};

}  // namespace easy::bench
