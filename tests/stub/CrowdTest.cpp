// The crowd's roles at work in the host.
#include <csignal>
#include <deque>

#include "tests/stub/Host.h"
#include "tests/support/Eventually.h"
#include "tests/support/RedisServer.h"

namespace easy::test {
namespace {

constexpr std::string_view kWrongBearer = "Authorization: Bearer s3cret-guess\r\n";
const std::string kPage = "GET /sites/n%C3%B6rth/cameras";
const std::string kCatalogue =
    "site_page: {ttl: 1h, profile_fields: [model]}\n"
    "cameras:\n"
    "  - {serial: gate, name: Gate, site: nörth, source: 'rtsp://user:s3cret@127.0.0.1:1/main'}\n"
    "  - {serial: nvr, channel: 2, site: nörth}\n";

std::string Using(const RedisServer& redis) { return "redis: {timeout: 20s, url: '" + redis.Url() + "'}"; }

TEST(CrowdTest, ASitePageIsBuiltOnceForBothNodes) {
  RedisServer redis;
  const StubOptions options{.module = Using(redis), .top = kCatalogue};
  const Host hosts[] = {Host(options), Host(options)};
  hosts[0].Must("SetDevice", R"({"serial":"nvr","channels":[{"channel":2}]})");
  hosts[0].Must("SetRecord",
                R"({"key":"device/nvr","fields":[{"name":"model","value":"N9"},{"name":"x","value":"y"}]})");
  std::deque<Wire> parents;
  for (int parent = 0; parent < 60; ++parent) {
    parents.emplace_back(hosts[parent % 2].apiPort).Send(HttpRequest(kPage, kBearer));
  }
  int builds = 0;
  for (Wire& parent : parents) {
    const Packet page = parent.Next();
    builds += page.head.find("X-Cache: build") != std::string::npos ? 1 : 0;
    ASSERT_EQ(page.Parsed(), Json::parse(R"({"site": "nörth", "cameras": [
      {"serial":"gate","channel":1,"name":"Gate","pulled":true,"open":true,"online":null,"profile":{}},
      {"serial":"nvr","channel":2,"name":"","pulled":false,"open":true,"online":true,"profile":{"model":"N9"}}]})"));
  }
  EXPECT_EQ(builds, 1);
  EXPECT_TRUE(Eventually([&] { return hosts[1].Must("ListSlowest", R"({"board":"pages"})")["total"] == 1; }));

  hosts[0].Must("DelDevice", R"({"serial":"nvr"})");
  EXPECT_EQ(hosts[1].Http(kPage + "?refresh=true").Parsed()["cameras"][1]["online"], false);
  EXPECT_EQ(hosts[0].Http(kPage + "?colour=red").Status(), 400);
  EXPECT_EQ(hosts[0].Http(kPage, "", "").Status(), 401);
  for (int again = 0; again < 2; ++again) EXPECT_EQ(hosts[0].Http("GET /sites/south/cameras").Status(), 404);
}

TEST(CrowdTest, ASitePageFollowsAReloadAndOutlivesRedis) {
  RedisServer redis;
  Host host({.module = Using(redis), .top = kCatalogue});
  EXPECT_EQ(host.Http(kPage).Parsed()["cameras"].size(), 2u);
  host.Configure({.module = Using(redis), .top = kCatalogue + "  - {serial: yard, site: nörth}\n"});
  host.Reload();
  EXPECT_EQ(host.Http(kPage).Parsed()["cameras"].size(), 3u);
  host.Configure({.module = Using(redis)});
  host.Reload();
  EXPECT_EQ(host.Http(kPage).Status(), 404);
  host.Configure({.module = Using(redis), .top = kCatalogue + "  - {serial: yard, site: nörth}\n"});
  host.Reload();
  redis.Kill();
  EXPECT_TRUE(
      Eventually([&] { return host.Http(kPage).Parsed().at("cameras").at(2).at("online").is_null(); }));
}

TEST(CrowdTest, TokensAreLimitedForEachViewer) {
  const Host host({.top = "rate_limits: {tokens_per_minute: 2}"});
  const auto issue = [&host](const std::string& viewer) {
    return host.Call("IssueToken", R"({"serial":"gate","channel":1,"viewer":")" + viewer + "\"}");
  };
  for (int token = 0; token < 2; ++token) EXPECT_EQ(issue("ann").Status(), 200);
  const Packet refusal = issue("ann");
  EXPECT_EQ(refusal.Status(), 429);
  EXPECT_THAT(refusal.head, testing::ContainsRegex("Retry-After: [1-9]"));
  EXPECT_EQ(refusal.Parsed()["error"]["code"], "too_many_requests");
  EXPECT_EQ(issue("bob").Status(), 200);
  EXPECT_EQ(issue("a\\nb").Status(), 400);
}

TEST(CrowdTest, WrongTokensAreLimitedAndARightOneStillGetsIn) {
  const Host host({.top = "rate_limits: {failed_auth_per_minute: 2}"});
  const auto callRest = [&host](std::string_view header) {
    Wire wire(host.linkPort);
    wire.Send(HttpRequest("GET /api/v1/getserverinfo", header));
    return wire.Next();
  };
  EXPECT_EQ(host.Http("GET /v1/GetStatus", "", kWrongBearer).Status(), 401);
  EXPECT_EQ(callRest(kWrongBearer).Status(), 401);
  for (const Packet& refusal : {host.Http("GET /v1/GetStatus", "", kWrongBearer), callRest(kWrongBearer)}) {
    EXPECT_EQ(refusal.Status(), 429);
    EXPECT_THAT(refusal.head, testing::ContainsRegex("Retry-After: [1-9]"));
  }
  EXPECT_EQ(host.Http("GET /v1/GetStatus").Status(), 200);
  EXPECT_EQ(callRest(kBearer).Status(), 200);
  EXPECT_EQ(host.Http("GET /healthz", "", "").Status(), 200);
  const Json latest = host.Must("ListLatestCalls", R"({"api":"Authentication"})");
  EXPECT_EQ(latest["calls"].size(), 4u);
  EXPECT_THAT(latest.dump(), Not(HasSubstr("s3cret")));
}

TEST(CrowdTest, WrongTokensAtStableUrlsAreLimitedToo) {
  const uint16_t rtspPort = FreePort();
  const Host host(
      {.top = "rate_limits: {failed_auth_per_minute: 2}\nrtsp: {listen: '" + Loopback(rtspPort) + "'}"});
  const auto describe = [rtspPort](const std::string& token) {
    Wire wire(rtspPort);
    wire.Send("DESCRIBE /gate/1?token=" + token + " RTSP/1.0\r\nCSeq: 1\r\n\r\n");
    return wire.Next().head;
  };
  const auto fetch = [&host](const std::string& token) {
    return host.Http("GET /hls/gate/1/index.m3u8?token=" + token, "", "").head;
  };
  for (const std::string& head : {describe("wrong"), fetch("wrong")}) EXPECT_THAT(head, HasSubstr(" 401 "));
  for (const std::string& head : {describe("wrong"), fetch("wrong")}) {
    EXPECT_THAT(head, testing::AllOf(HasSubstr(" 429 "), testing::ContainsRegex("Retry-After: [1-9]")));
  }
  const std::string right =
      host.Must("IssueToken", R"({"serial":"gate","channel":1,"viewer":"ann"})")["token"];
  for (const std::string& head : {describe(right), fetch(right)}) {
    EXPECT_THAT(head, HasSubstr(" 404 ")) << "past the token, to a camera that is offline";
  }
}

TEST(CrowdTest, ApiCallsAreCountedWithTheirClients) {
  const Host host;
  host.Must("SetDevice", R"({"serial":"gate"})");
  for (const char* query : {"serial=gate", "serial=none", "serail=gate"})
    host.Http(std::string("GET /v1/GetDevice?") + query);
  const Json worst = host.Must("ListCallStats", R"({"order":"failures"})")["apis"][0];
  EXPECT_EQ(worst["api"], "GetDevice");
  EXPECT_EQ(worst["calls"], 3);
  EXPECT_EQ(worst["failures"], 2);
  const Json calls = host.Must("ListLatestCalls", R"({"api":"GetDevice"})")["calls"];
  ASSERT_EQ(calls.size(), 3u);
  for (const Json& call : calls) EXPECT_EQ(call["client"], "127.0.0.1");
  EXPECT_GT(calls[2]["duration_us"], 0);
}

// Its one minute a week is three days away.
std::string ClosedHours() {
  constexpr std::array kDays{"sun", "mon", "tue", "wed", "thu", "fri", "sat"};
  const auto today = std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now());
  return std::string(kDays.at(std::chrono::weekday(today + std::chrono::days(3)).c_encoding())) +
         " 12:00-12:01";
}

TEST(CrowdTest, TheCataloguesSitesAreCheckedWithinTheirHours) {
  const std::string module = "health: {interval: 100ms}";
  Host host({.module = module,
             .top = kCatalogue + "  - {serial: dark, site: shut}\n" +
                    "sites: [{name: nörth}, {name: shut, time_zone: UTC, hours: [" + ClosedHours() +
                    "]}]\n"});
  const auto alerts = [&host] { return host.Must("ListAlerts")["alerts"]; };
  ASSERT_TRUE(Eventually([&] {
    return !alerts().empty() && host.Must("ListAlerts", R"({"site":"shut"})")["checked_at_ms"] > 0;
  }));
  ASSERT_EQ(alerts().size(), 1u);
  EXPECT_EQ(alerts()[0]["kind"], "device_offline");
  EXPECT_EQ(alerts()[0]["serial"], "nvr");
  host.Must("SetDevice", R"({"serial":"nvr"})");
  EXPECT_TRUE(Eventually([&] { return alerts().empty(); }));
  host.Must("DelDevice", R"({"serial":"nvr"})");
  EXPECT_TRUE(Eventually([&] { return !alerts().empty(); }));
  host.Configure({.module = module});
  host.Reload();
  EXPECT_TRUE(Eventually([&] { return alerts().empty(); }));
}

// A site's findings are a hash, so a key of another type holds the worker at that check until it is killed.
TEST(CrowdTest, AKilledWorkerLosesNoCheck) {
  RedisServer redis;
  const StubOptions options{.module = Using(redis) + ", health: {takeover: 200ms}"};
  Host doomed(options);
  for (int site = 0; site < 20; ++site) {
    redis.Run({"SET", "{Health}:Site:" + std::to_string(site), "in the way"});
    doomed.Must("CheckHealth",
                R"({"cameras":[{"serial":"gone","channel":1}],"site":")" + std::to_string(site) + "\"}");
  }
  ASSERT_TRUE(Eventually([&] {
    return redis.Run({"XPENDING", "Easy:{Health}:Checks", "workers"}).items.at(0).integer > 0;
  }));
  doomed.Stop(SIGKILL);
  for (int site = 0; site < 20; ++site) redis.Run({"DEL", "{Health}:Site:" + std::to_string(site)});
  const Host heir(options);
  EXPECT_TRUE(Eventually([&] { return heir.Must("ListAlerts")["alerts"].size() == 20; }));
}

}  // namespace
}  // namespace easy::test
