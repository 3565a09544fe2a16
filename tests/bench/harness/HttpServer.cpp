#include "tests/bench/harness/HttpServer.h"

#include <fmt/core.h>

#include "tests/support/Loopback.h"
#include "tests/support/Paths.h"

namespace easy::bench {
namespace {

constexpr std::string_view kToken = "0f3c9a7d51e84b26a1c07d9e5b3f6482";

bool IsReady(uint16_t port) {
  const FileDescriptor socket = test::Connect(port);
  return socket.IsOpen() && test::SendAll(socket, "GET /readyz HTTP/1.1\r\nHost: localhost\r\n\r\n") &&
         test::Receive(socket).starts_with("HTTP/1.1 200 ");
}

std::string Settings(uint16_t port, const std::string& redisUrl, const std::string& moduleSettings) {
  return fmt::format(
      "api: {{listen: \"{}\", token: {}}}\ndevice_link: {{listen: \"127.0.0.1:0\"}}\n"
      "rtsp: {{listen: \"127.0.0.1:0\"}}\nmodules:\n  EasyRedisModule:\n    {}    {}",
      test::Loopback(port), kToken, test::RedisYaml(redisUrl), moduleSettings);
}

}  // namespace

HttpServer::HttpServer(Turn& turn, const std::string& moduleSettings)
    : fPort(test::FreePort()),
      fProcess({test::ProgramPath("streaming_stub"), "serve", "-c",
                fFolder.Write("host.yaml", Settings(fPort, turn.Redis().Url(), moduleSettings))}) {
  test::Await("streaming_stub to be ready", [this] {
    if (!fProcess.IsRunning()) throw std::runtime_error("streaming_stub did not start: " + fProcess.Errors());
    return IsReady(fPort);
  });
  turn.ChargeTo(fProcess.Pid());
}

std::string HttpServer::Post(std::string_view role, std::string_view json) {
  return fmt::format(
      "POST /v1/{} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\n"
      "Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{}",
      role, kToken, json.size(), json);
}

Requests HttpServer::Healthz() {
  return {[](size_t) { return "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"; },
          [](size_t, std::string_view) { return true; }};
}

}  // namespace easy::bench
