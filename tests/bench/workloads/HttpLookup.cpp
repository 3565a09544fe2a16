// Hot lookups through streaming_stub's HTTP API, beside that server's emptiest reply.
#include "tests/bench/fleet/LiveStreams.h"
#include "tests/bench/harness/Bench.h"
#include "tests/bench/harness/HttpClient.h"
#include "tests/bench/harness/Verdict.h"
#include "tests/support/Loopback.h"
#include "tests/support/Paths.h"

namespace easy::bench {
namespace {

constexpr std::string_view kToken = "0f3c9a7d51e84b26a1c07d9e5b3f6482";

bool Contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

bool IsReady(uint16_t port) {
  const FileDescriptor socket = test::Connect(port);
  return socket.IsOpen() && test::SendAll(socket, "GET /readyz HTTP/1.1\r\nHost: localhost\r\n\r\n") &&
         test::Receive(socket).starts_with("HTTP/1.1 200 ");
}

void Play(Turn& turn, const Fleet& fleet, const Requests& requests, const std::string& moduleSettings = "") {
  LiveStreams streams(turn, fleet);
  const test::TempDir folder;
  const uint16_t port = test::FreePort();
  const std::string settings = fmt::format(
      "api: {{listen: \"{}\", token: {}}}\ndevice_link: {{listen: \"127.0.0.1:0\"}}\n"
      "modules:\n  EasyRedisModule:\n    {}    {}",
      test::Loopback(port), kToken, test::RedisYaml(turn.Redis().Url()), moduleSettings);
  test::ChildProcess host(
      {test::ProgramPath("streaming_stub"), "serve", "-c", folder.Write("host.yaml", settings)});
  test::Await("streaming_stub to be ready", [&] {
    if (!host.IsRunning()) throw std::runtime_error("streaming_stub did not start: " + host.Errors());
    return IsReady(port);
  });
  turn.ChargeTo(host.Pid());
  streams.RaceHot(OverHttp(port, requests));
}

std::string LookupRequest(const Camera& camera) {
  const std::string body = fmt::format(R"({{"serial":"{}","channel":1}})", camera.serial);
  return fmt::format(
      "POST /v1/GetAssociatedDarwin HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\n"
      "Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{}",
      kToken, body.size(), body);
}

Requests Lookups(const Fleet& fleet) {
  std::vector<std::string> bytes;
  for (size_t i = 0; i < fleet.Size(); ++i) bytes.push_back(LookupRequest(fleet[LiveStreams::Scatter(i)]));
  const auto isRight = [&fleet](size_t i, std::string_view body) {
    return Contains(body, fleet.ServerOf(LiveStreams::Scatter(i)).id) && Contains(body, R"("is_on":true)");
  };
  return {[bytes](size_t i) -> std::string_view { return bytes[i % bytes.size()]; }, isRight};
}

}  // namespace

void HttpStatistics(Bench& bench) {
  const Fleet fleet(LiveStreams::kHot);
  const Requests lookups = Lookups(fleet);
  const auto uncounted = [&](Turn& turn) { Play(turn, fleet, lookups, "statistics: {enabled: false}\n"); };
  bench.Compare({.contenders = {{kModule, [&](Turn& turn) { Play(turn, fleet, lookups); }},
                                {"no_statistics", uncounted, 0.95}},
                 .rounds = 11});
}

void HttpLookup(Bench& bench) {
  const Fleet fleet(LiveStreams::kHot);
  const Requests lookups = Lookups(fleet);
  const Requests healthz{[](size_t) { return "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"; },
                         [](size_t, std::string_view) { return true; }};
  bench.Compare({{{kModule, [&](Turn& turn) { Play(turn, fleet, lookups); }},
                  {"healthz", [&](Turn& turn) { Play(turn, fleet, healthz); }, 0.7}}});
}

}  // namespace easy::bench
