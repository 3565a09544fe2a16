// Hot lookups through streaming_stub's HTTP API, beside that server's emptiest reply.
#include "tests/bench/fleet/LiveStreams.h"
#include "tests/bench/harness/Bench.h"
#include "tests/bench/harness/HttpServer.h"
#include "tests/bench/harness/Verdict.h"

namespace easy::bench {
namespace {

bool Contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

void Play(Turn& turn, const Fleet& fleet, const Requests& requests, const std::string& moduleSettings = "") {
  LiveStreams streams(turn, fleet);
  const HttpServer server(turn, moduleSettings);
  streams.RaceHot(OverHttp(server.Port(), requests));
}

std::string LookupRequest(const Camera& camera) {
  return HttpServer::Post("GetAssociatedDarwin",
                          fmt::format(R"({{"serial":"{}","channel":1}})", camera.serial));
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
  bench.Compare({{{kModule, [&](Turn& turn) { Play(turn, fleet, lookups); }},
                  {"healthz", [&](Turn& turn) { Play(turn, fleet, HttpServer::Healthz()); }, 0.7}}});
}

}  // namespace easy::bench
