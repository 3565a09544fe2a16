// What the server does for the dashboard. DashboardPageTest.cpp has the page itself.
#include <fmt/core.h>

#include <csignal>

#include "streaming_stub/dashboard/SignIn.h"
#include "tests/stub/Host.h"

namespace easy::test {
namespace {

std::string Bearer(std::string_view credential) {
  return fmt::format("Authorization: Bearer {}\r\n", credential);
}

Packet SignIn(const Host& host, std::string_view secret) {
  return host.Http("POST /dashboard/session", "", Bearer(secret));
}

std::string Session(const Host& host) {
  return Bearer(SignIn(host, kToken).Parsed()["key"].get<std::string>());
}

TEST(DashboardTest, ThePageNeedsNoTokenAndMayLoadNothingFromElsewhere) {
  const Host host;
  const Packet page = host.Http("GET /", "", "");
  EXPECT_EQ(page.Status(), 200);
  EXPECT_THAT(page.head, HasSubstr("Content-Type: text/html"));
  EXPECT_THAT(page.head, HasSubstr("Content-Security-Policy: default-src 'none'; script-src 'self';"));
  EXPECT_THAT(host.Http("GET /dashboard/main.js", "", "").head, HasSubstr("Content-Type: text/javascript"));
  EXPECT_EQ(host.Http("POST /").Status(), 405);
  EXPECT_EQ(host.Http("GET /dashboard/../api_token", "", Session(host)).Status(), 404);
  for (const char* line : {"GET /dashboard/call/GetStatus", "GET /dashboard/snapshot?serial=a&channel=1",
                           "POST /dashboard/session", "GET /v1/GetStatus"}) {
    EXPECT_EQ(host.Http(line, "", "").Status(), 401) << line;
  }
}

TEST(DashboardTest, TheLinkSignsInOnceAndIsNotInTheLog) {
  const Host host;
  const std::string link = host.DashboardLink();
  const std::string start = fmt::format("http://{}/#code=", Loopback(host.apiPort));
  ASSERT_THAT(link, testing::StartsWith(start));
  const std::string code = link.substr(start.size());
  EXPECT_THAT(host.process->Errors(), Not(HasSubstr(code)));
  EXPECT_THAT(host.process->Output(), Not(HasSubstr(kToken)));

  EXPECT_EQ(SignIn(host, code + "0").Status(), 401);
  const Packet first = SignIn(host, code);
  EXPECT_EQ(first.Status(), 200);
  EXPECT_THAT(first.body, Not(HasSubstr(kToken)));
  EXPECT_EQ(SignIn(host, code).Status(), 401);
}

TEST(DashboardTest, TheJournalIsGivenNoCode) {
  const Host host(
      {.launcher = {"sh", "-c", R"sh(JOURNAL_STREAM=$(stat -Lc %d:%i /proc/$$/fd/1) exec "$@")sh", "sh"}});
  EXPECT_EQ(host.DashboardLink(), fmt::format("http://{}/", Loopback(host.apiPort)));
}

TEST(DashboardTest, ASessionOpensOnlyWhatThePageUses) {
  const Host host;
  const std::string session = Session(host);
  EXPECT_EQ(host.Http("POST /dashboard/call/ListDevices", "", session).Status(), 200);
  EXPECT_EQ(host.Http("POST /dashboard/call/SetDevice", R"({"serial": "a"})", session).Status(), 404);
  EXPECT_EQ(host.Http("GET /dashboard/call/DrainMediaNode?node=a&draining=true", "", session).Status(), 405);
  EXPECT_EQ(host.Http("GET /v1/ListDevices", "", session).Status(), 401);
  EXPECT_EQ(host.Http("POST /dashboard/session", "", session).Status(), 401);
  EXPECT_EQ(host.Http("GET /dashboard/snapshot?serial=a&channel=1", "", session).Status(), 204);
  EXPECT_EQ(host.Http("GET /dashboard/snapshot?serial=a&channel=x", "", session).Status(), 400);
}

TEST(DashboardTest, ASessionWatchesOnlyInItsOwnName) {
  const Host host;
  const Json pass =
      host.Http("POST /dashboard/call/IssueToken",
                R"({"serial": "a", "channel": 1, "viewer": "ann", "ttl_ms": 86400000})", Session(host))
          .Parsed();
  EXPECT_LE(pass["expires_at_ms"].get<int64_t>(), WallMilliseconds() + 3'601'000);
  const Json check = {{"token", pass["token"]}, {"serial", "a"}, {"channel", 1}};
  EXPECT_EQ(host.Must("CheckToken", check.dump())["viewer"], "dashboard");
}

TEST(DashboardTest, ASessionOutlastsARestartButNotItsToken) {
  Host host;
  const std::string session = Session(host);
  ASSERT_EQ(host.Stop(SIGTERM), 0);
  host.Start();
  EXPECT_EQ(host.Http("POST /dashboard/call/GetStatus", "", session).Status(), 200);
  const std::string link = host.DashboardLink();
  host.Configure({.token = "another-token"});
  host.Reload();
  EXPECT_EQ(SignIn(host, link.substr(link.find('=') + 1)).Status(), 401);
  EXPECT_EQ(host.Http("POST /dashboard/call/GetStatus", "", session).Status(), 401);
}

TEST(DashboardTest, ItsReadsAreNotCountedAndItsWritesAre) {
  const Host host({.module = "redis: {timeout: 20s}"});
  const std::string session = Session(host);
  EXPECT_EQ(host.Http("POST /dashboard/call/ListDevices", "", session).Status(), 200);
  host.Http("POST /dashboard/call/DrainMediaNode", R"({"node": "a", "draining": true})", session);
  const std::string counted = host.Must("ListCallStats").dump();
  EXPECT_THAT(counted, HasSubstr("DrainMediaNode"));
  EXPECT_THAT(counted, Not(HasSubstr("ListDevices")));
}

TEST(SignInTest, AKeyEndsOnTimeAndCannotBeProlonged) {
  const std::chrono::sys_seconds now(1'800'000'000s);
  const std::string key = stub::MakeSessionKey("token", now);
  EXPECT_TRUE(stub::IsSessionKey(key, "token", now + stub::kSessionLife - 1s));
  EXPECT_FALSE(stub::IsSessionKey(key, "token", now + stub::kSessionLife));
  EXPECT_FALSE(stub::IsSessionKey("2" + key.substr(1), "token", now));
  EXPECT_FALSE(stub::IsSessionKey("", "token", now));
}

TEST(SignInTest, ACodeEndsOnTimeAndNoneIsNoCode) {
  stub::SignInCode codes;
  const TimePoint now = Now();
  EXPECT_FALSE(codes.Spend("", now));
  const std::string code = codes.Renew(now);
  EXPECT_FALSE(codes.Spend(code, now + stub::SignInCode::kLife));
  EXPECT_TRUE(codes.Spend(code, now + stub::SignInCode::kLife - 1s));
}

}  // namespace
}  // namespace easy::test
