#include "tests/bench/harness/HttpServer.h"

#include "tests/bench/harness/Verdict.h"
#include "tests/support/Paths.h"

namespace easy::bench {
namespace {

constexpr std::string_view kToken = "0f3c9a7d51e84b26a1c07d9e5b3f6482";

}  // namespace

HttpServer::HttpServer(const std::string& moduleSettings, const std::string& hostSettings)
    : fProcess(
          {test::ProgramPath("streaming_stub"), "serve", "-c", WriteSettings(moduleSettings, hostSettings)}) {
  test::Await("streaming_stub to be ready", [this] {
    if (!fProcess.IsRunning()) throw std::runtime_error("streaming_stub did not start: " + fProcess.Errors());
    return Exchange(fPort, "GET /readyz HTTP/1.1\r\nHost: localhost\r\n\r\n").status == 200;
  });
}

HttpServer::HttpServer(Turn& turn, const std::string& moduleSettings)
    : HttpServer(test::RedisYaml(turn.Redis().Url()) + moduleSettings) {
  turn.ChargeTo(fProcess.Pid());
}

std::string HttpServer::WriteSettings(std::string_view moduleSettings, std::string_view hostSettings) const {
  std::string yaml = fmt::format(
      "api: {{listen: '{}', token: {}}}\ndevice_link: {{listen: '{}'}}\nrtsp: {{listen: '{}'}}\n{}"
      "modules:\n  EasyRedisModule:\n    ",
      test::Loopback(fPort), kToken, test::Loopback(fLinkPort), test::Loopback(fRtspPort), hostSettings);
  for (const char c : moduleSettings) yaml += c == '\n' ? "\n    " : std::string(1, c);
  return fFolder.Write("host.yaml", yaml);
}

std::string HttpServer::Call(std::string_view role, std::string_view json) const {
  const Reply reply = Exchange(fPort, Post(role, json));
  Require(reply.status == 200, "{} failed with {}: {}", role, reply.status, reply.body);
  return reply.body;
}

test::Words HttpServer::Simulator(test::Words options) const {
  options.insert(options.begin(),
                 {test::ProgramPath("streaming_stub"), "simulate", "-c", fFolder.Path("host.yaml")});
  return options;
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
