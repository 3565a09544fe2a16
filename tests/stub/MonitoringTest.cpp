#include <fmt/core.h>

#include <csignal>
#include <sstream>

#include "tests/stub/Host.h"
#include "tests/support/Paths.h"
#include "tests/support/RedisServer.h"

namespace easy::test {
namespace {

using Samples = std::map<std::string, double>;

constexpr std::string_view kPrefix = "easyredis_";
// Long enough that a busy machine neither fails a call nor lets a node lapse.
constexpr const char* kPatient = "redis: {timeout: 20s}, node_ttl: 5m";

std::vector<std::string> Lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

// By name and labels, without the prefix.
Samples Scrape(const Host& host) {
  Samples samples;
  for (const std::string& line : Lines(host.Http("GET /metrics").body)) {
    if (!line.starts_with(kPrefix)) continue;
    const size_t space = line.rfind(' ');
    samples[line.substr(kPrefix.size(), space - kPrefix.size())] = std::stod(line.substr(space));
  }
  return samples;
}

// A page with every family on it.
std::string FullPage(const Host& host) {
  host.Must("SetDevice", R"({"serial":"c"})");
  std::string page;
  Await("the nodes", [&] { return (page = host.Http("GET /metrics").body).find("media_load") != page.npos; });
  return page;
}

void ExpectCallsAreCounted(const Host& host) {
  for (const char* serial : {"secret-1", "secret-2"}) host.Must("SetDevice", Json{{"serial", serial}}.dump());
  EXPECT_EQ(host.Call("SetDevice", R"({"serial":"a/b"})").Status(), 400);
  EXPECT_EQ(host.Call("GetDevice", R"({"serial":"absent"})").Status(), 404);
  for (int i = 0; i < 5; ++i) host.Must("CheckToken", R"({"token":"x","serial":"c","channel":1})");

  const Samples samples = Scrape(host);
  EXPECT_EQ(samples.at(R"(calls_total{role="SetDevice"})"), 3);
  EXPECT_EQ(samples.at(R"(call_errors_total{role="SetDevice",code="bad_argument"})"), 1);
  EXPECT_EQ(samples.at(R"(call_errors_total{role="SetDevice",code="not_sent"})"), 0);
  EXPECT_EQ(samples.at(R"(call_errors_total{role="GetDevice",code="not_found"})"), 1);
  EXPECT_EQ(samples.at(R"(call_duration_seconds_count{role="SetDevice"})"), 2);
  EXPECT_EQ(samples.at(R"(call_duration_seconds_bucket{role="SetDevice",le="+Inf"})"), 2);
  EXPECT_GT(samples.at(R"(call_duration_seconds_sum{role="SetDevice"})"), 0);
  EXPECT_EQ(samples.at(R"(calls_total{role="CheckToken"})"), 5);
  EXPECT_EQ(samples.at(R"(cache_hits_total{role="CheckToken"})"), 5);
  EXPECT_EQ(samples.at(R"(call_duration_seconds_count{role="CheckToken"})"), 0);
  EXPECT_EQ(samples.at("devices"), 2);
  EXPECT_THAT(host.Http("GET /metrics").body, Not(HasSubstr("secret")));
}

TEST(MetricsTest, CountsCallsErrorsAndDurationsByRole) {
  const Host host({.module = kPatient});
  ExpectCallsAreCounted(host);
  EXPECT_THAT(host.Http("GET /metrics").head, HasSubstr("Content-Type: text/plain; version=0.0.4"));
  EXPECT_EQ(host.Http("GET /metrics", "", "").Status(), 401);
}

TEST(MetricsTest, NeedsNoCallStatisticsAndAddsNothingToThem) {
  Host host({.module = fmt::format("{}, statistics: {{enabled: false}}", kPatient)});
  ExpectCallsAreCounted(host);
  host.Configure({.module = kPatient});
  host.Reload();
  host.Must("ListDevices");
  const std::string counted = host.Must("ListCallStats").dump();
  EXPECT_THAT(counted, HasSubstr("ListDevices"));
  EXPECT_THAT(counted, Not(testing::ContainsRegex("SetDevice|CheckToken")));
}

TEST(MetricsTest, ShowsNodesStreamsAndCaches) {
  const Host host({.module = kPatient});
  for (const char* name : {"a", "b", "c"}) host.AddMediaNode(name);
  host.Must("DrainMediaNode", R"({"node":"c","draining":true})");
  host.Must("SetMediaNode",
            R"({"node":"d","ip":"192.0.2.5","http_port":1,"rtsp_port":2,"load":7,"capacity":7})");
  host.Must("UpdateStreamInfo", R"({"serial":"s","channel":1,"node":"a","live":true})");
  Samples samples;
  ASSERT_TRUE(Eventually([&] {
    host.Must("GetAssociatedDarwin", R"({"serial":"s","channel":1})");
    samples = Scrape(host);
    return samples[R"(cache_bytes{cache="routes"})"] > 0 && samples["control_nodes"] == 1;
  }));
  EXPECT_EQ(samples.at(R"(media_nodes{state="open"})"), 2);
  EXPECT_EQ(samples.at(R"(media_nodes{state="full"})"), 1);
  EXPECT_EQ(samples.at(R"(media_nodes{state="draining"})"), 1);
  EXPECT_EQ(samples.at("media_load"), 7);
  EXPECT_EQ(samples.at("streams"), 1);
  EXPECT_EQ(samples.at(R"(cache_bytes{cache="pages"})"), 0);
  EXPECT_EQ(samples.at("cache_limit_bytes"), 64 << 20);
}

TEST(MetricsTest, ANodeIsFullOnceItsReservationsReachItsCapacity) {
  const Host host({.module = std::string(kPatient) + ", reservation_ttl: 10m"});
  host.Must("SetMediaNode",
            R"({"node":"d","ip":"192.0.2.5","http_port":1,"rtsp_port":2,"load":6,"capacity":7})");
  EXPECT_EVENTUALLY(Scrape(host)[R"(media_nodes{state="open"})"] == 1);
  host.Must("GetAssociatedDarwin", R"({"serial":"s","channel":1})");
  EXPECT_EVENTUALLY(Scrape(host)[R"(media_nodes{state="full"})"] == 1);
}

TEST(MetricsTest, TellsOfAnOutageWhileItLasts) {
  RedisServer redis;
  const Host host({.module = fmt::format("redis: {{url: '{}', timeout: 1m}}", redis.Url())});
  redis.Freeze();
  Wire waiting(host.apiPort);
  waiting.Send(HttpRequest("GET /v1/GetDevice?serial=c", kBearer));
  EXPECT_EVENTUALLY(Scrape(host).at("pending_calls") >= 1);

  redis.Kill();
  EXPECT_EVENTUALLY(Scrape(host).at("redis_ready") == 0);
  EXPECT_EVENTUALLY(Scrape(host).at("redis_connections_lost_total") > 0);
  EXPECT_EVENTUALLY(!Scrape(host).contains("control_nodes"));
  EXPECT_EVENTUALLY(host.Call("ListDevices").Status() == 503);
  const Samples during = Scrape(host);
  EXPECT_GE(during.at(R"(call_errors_total{role="ListDevices",code="not_sent"})"), 1);

  redis.Start();
  EXPECT_EVENTUALLY(Scrape(host).at("redis_ready") == 1);
  EXPECT_GT(Scrape(host).at("redis_connection_attempts_total"), during.at("redis_connection_attempts_total"));
}

TEST(MetricsTest, TheManualHasEveryMetricAndTheAlertsUseNoOther) {
  const Host host({.module = kPatient});
  const std::string page = FullPage(host);
  const std::string manual = *ReadFile(SourcePath("docs/monitoring.md"), 1 << 20);
  const std::string heading = fmt::format("# TYPE {}", kPrefix);
  for (const std::string& line : Lines(page)) {
    if (!line.starts_with(heading)) continue;
    EXPECT_THAT(manual, HasSubstr('`' + line.substr(heading.size(), line.rfind(' ') - heading.size()) + '`'));
  }
  const std::string alerts = *ReadFile(SourcePath("conf/prometheus/alerts.yml"), 1 << 20);
  for (size_t at = alerts.find(kPrefix); at != std::string::npos; at = alerts.find(kPrefix, at + 1)) {
    const std::string name = alerts.substr(at, alerts.find_first_of(" {[)", at) - at);
    EXPECT_THAT(page, testing::ContainsRegex('\n' + name + "[ {]")) << name;
  }
}

void ExpectPromtoolAccepts(const std::string& arguments) {
  ChildProcess promtool({"sh", "-c", "exec promtool " + arguments}, {.directory = SourcePath("")});
  EXPECT_EQ(promtool.Wait(3min), 0) << promtool.Output() << promtool.Errors()
                                    << "(scripts/test --slow provides promtool)";
}

TEST(SlowMetricsTest, PromtoolAcceptsThePage) {
  const Host host({.module = kPatient});
  ExpectPromtoolAccepts("check metrics <" + host.folder.Write("page", FullPage(host)));
}

TEST(SlowMetricsTest, EachExampleAlertFiresOnItsFaultAlone) {
  ExpectPromtoolAccepts("check rules --lint-fatal conf/prometheus/alerts.yml");
  ExpectPromtoolAccepts("test rules tests/stub/alerts_test.yml");
}

TEST(LogTest, AsJsonEachLineIsOneObjectWhateverItsText) {
  const std::string top = "log_format: json\nstate_dir: \"a \\\"b\\\" %v\\\\\"\n";
  Host host({.top = top});
  const Ended twin = RunStub({"serve", "-c", host.file});
  EXPECT_EQ(twin.status, 1);
  EXPECT_EQ(Json::parse(twin.errors)["level"], "error");
  ASSERT_EVENTUALLY(host.process->Errors().find("Redis is ready") != std::string::npos);
  EXPECT_EQ(host.Stop(SIGTERM), 0);

  std::vector<std::string> messages;
  for (const std::string& line : Lines(host.process->Errors())) {
    const Json entry = Json::parse(line);
    EXPECT_THAT(entry["time"].get<std::string>(), testing::MatchesRegex("[-0-9]{10}T[:0-9]{8}\\.[0-9]{3}Z"));
    messages.push_back(
        fmt::format("{}: {}", entry["level"].get<std::string>(), entry["message"].get<std::string>()));
  }
  EXPECT_THAT(messages, testing::Contains(HasSubstr("a \"b\" %v\\/redis")));
  EXPECT_THAT(messages, testing::Contains("info: Redis is ready")) << "the module's own line";
}

TEST(LogTest, AReloadChangesTheLevelAndTheFormat) {
  Host host;
  host.Configure({.top = "log_format: xml\n"});
  EXPECT_THAT(host.Reload(), testing::ContainsRegex("error +the old settings stay: .*must be text or json"));
  host.Configure({.top = "log_format: json\nlog_level: warning\nadvertise: 192.0.2.1\n"});
  host.process->Signal(SIGHUP);
  ASSERT_EVENTUALLY(host.process->Errors().find(R"("level":"warning","message":"these changes need)") !=
                    std::string::npos);
  EXPECT_EQ(host.Stop(SIGTERM), 0);
  EXPECT_THAT(host.process->Errors(), Not(HasSubstr("stopping")));
}

}  // namespace
}  // namespace easy::test
