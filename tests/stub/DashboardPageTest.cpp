// The dashboard in Chromium, over a real server, Redis and simulated devices.
#include <fmt/core.h>

#include <csignal>

#include "tests/stub/Browser.h"
#include "tests/support/Paths.h"
#include "tests/support/RedisServer.h"

#define EXPECT_SHOWS(selector, wanted) EXPECT_TRUE(browser.Shows(selector, wanted))
#define ASSERT_SHOWS(selector, wanted) ASSERT_TRUE(browser.Shows(selector, wanted))

namespace easy::test {
namespace {

using testing::AllOf;
using testing::AnyOf;
using testing::ContainsRegex;
using testing::Each;
using testing::EndsWith;
using testing::IsEmpty;
using testing::StartsWith;

const std::string kMarkup = "<img src=x onerror=alert(1)>";
const std::string kEmptyField = "\uE009a\uE000\uE003";  // Control-A, then Backspace

// After each test, the page must have asked nobody but its server, and have had no error or policy violation.
class SlowDashboardTest : public testing::Test {
 protected:
  void TearDown() override {
    EXPECT_THAT(browser.Requests(),
                AllOf(Not(IsEmpty()), Each(AnyOf(StartsWith(home), StartsWith("blob:" + home)))));
    EXPECT_THAT(browser.Complaints(), IsEmpty());
  }

  void SignIn() {
    browser.Open(host.DashboardLink());
    ASSERT_SHOWS("#tabs [aria-current]", "Overview");
  }
  void Go(const std::string& view) { browser.Click("#tabs a[href='#/" + view + "']"); }
  void Call(const std::string& role, const Json& params) const { host.Must(role, params.dump()); }

  void Simulate(std::vector<std::string> options) {
    options.insert(options.begin(), {ProgramPath("streaming_stub"), "simulate", "-c", host.file});
    simulator.emplace(options);
  }
  void ReportNode(const std::string& node, int load, int capacity) const {
    Call("SetMediaNode", {{"node", node},
                          {"ip", "192.0.2.5"},
                          {"http_port", 10008},
                          {"rtsp_port", 10554},
                          {"load", load},
                          {"capacity", capacity}});
  }
  // Puts `name` everywhere that a user's text is shown.
  void FillWith(const std::string& name) const {
    const Json channels =
        Json::array({{{"channel", 1}, {"name", name}}, {{"channel", 2}, {"online", false}}});
    Call("SetDevice",
         {{"serial", name}, {"name", name}, {"tag", name}, {"type", name}, {"channels", channels}});
    ReportNode(name, 3, 10);
    Call("UpdateStreamInfo",
         {{"serial", name}, {"channel", 1}, {"node", name}, {"live", true}, {"viewers", 7}});
    const Json camera = {{"serial", name}, {"channel", 2}};
    Call("CheckHealth", {{"site", name}, {"cameras", Json::array({camera})}});
    Call("CreateRound", {{"round", name}, {"closes_at", "2100-01-01T00:00:00Z"}, {"codes", 5}});
    Call("RecordCall", {{"api", name}, {"client", name.substr(0, 64)}, {"duration_us", 90'000'000}});
    Call("RecordDuration", {{"board", "pages"}, {"name", name}, {"duration_ms", 1500}});
  }
  // Opens each view, waits for `name` in it, and calls `check`.
  void Tour(const std::string& name, const std::function<void()>& check) {
    const std::vector<std::pair<std::string, std::vector<std::string>>> views = {
        {"", {"#media", "#streams", "#alerts", "#rounds"}},
        {"streams", {"#streams"}},
        {"alerts", {"#alerts"}},
        {"calls", {"#slowest", "#apis", "#pages"}},
        {"rounds", {"#rounds"}},
        {"devices", {"#devices"}}};
    for (const auto& [view, cards] : views) {
      SCOPED_TRACE(view);
      Go(view);
      ASSERT_SHOWS("#tabs a[href='#/" + view + "'][aria-current]", Not(""));
      for (const std::string& card : cards) EXPECT_SHOWS(card, HasSubstr(name));
      check();
    }
    browser.Click("#devices .serial a");
    EXPECT_SHOWS("#channels", HasSubstr(name));
    check();
  }

  RedisServer redis;
  Host host{{.module = fmt::format(
                 "redis: {{url: '{}', timeout: 5s}}, node_ttl: 10m, device_ttl: 10m, stream_ttl: 10m",
                 redis.Url())}};
  const std::string home = fmt::format("http://{}/", Loopback(host.apiPort));
  std::optional<ChildProcess> simulator;
  Browser browser;
};

TEST_F(SlowDashboardTest, SignsInByLinkOrTokenAndKeepsNeither) {
  SignIn();
  EXPECT_SHOWS("#state", "Live");
  EXPECT_EQ(browser.Run("return location.href"), home + "#/");
  browser.Click("#sign-out");
  EXPECT_SHOWS("#view, #sign-in h1", "|Sign in");

  browser.Open(host.DashboardLink());
  EXPECT_SHOWS("#refusal", HasSubstr("link has been used"));
  browser.Type("#token", "wrong\n");
  EXPECT_SHOWS("#refusal", HasSubstr("not the API token"));
  browser.Type("#token", std::string(kToken) + "\n");
  EXPECT_SHOWS("#state", "Live");
  EXPECT_THAT(browser.Run("return [location.href, {...localStorage}, token.value]").dump(),
              Not(HasSubstr(kToken)));

  browser.Open(home);
  EXPECT_SHOWS("#state", "Live");
  host.Configure({.module = fmt::format("redis: {{url: '{}'}}", redis.Url()), .token = "another-token"});
  host.Reload();
  EXPECT_SHOWS("#refusal", "The session has ended.");
}

TEST_F(SlowDashboardTest, MarkupStaysText) {
  FillWith(kMarkup);
  Call("SetDevice", {{"serial", "<script>"}, {"name", "<script>alert(1)</script>"}});
  SignIn();
  const auto hasNoMarkup = [this] {
    EXPECT_EQ(browser.Run("return document.querySelectorAll('main script, main img').length"), 0);
  };
  Tour(kMarkup, hasNoMarkup);
  Go("devices");
  browser.Type("#devices input", "<script>");
  EXPECT_SHOWS("#devices tbody tr",
               AllOf(StartsWith("<script> <script>alert(1)</script>"), Not(HasSubstr("|"))));
  hasNoMarkup();
}

TEST_F(SlowDashboardTest, FitsAPhoneInLightAndDark) {
  const std::string name(100, 'W');
  FillWith(name);
  browser.Resize(360, 700);
  SignIn();
  Tour(name, [this] {
    EXPECT_EQ(
        browser.Run("const page = document.documentElement; return page.scrollWidth - page.clientWidth"), 0);
  });

  const auto red = [this] {
    return browser.Run("return Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])")
        .get<int>();
  };
  browser.PreferDark(false);
  EXPECT_EVENTUALLY(red() > 200);
  browser.PreferDark(true);
  EXPECT_EVENTUALLY(red() < 50);
  browser.Click("#theme");
  EXPECT_EVENTUALLY(red() > 200);
}

TEST_F(SlowDashboardTest, SearchesAndPagesALargeFleet) {
  Wire wire(host.apiPort);
  for (int number = 0; number < 4500; ++number) {
    const Json device = {{"serial", fmt::format("d{:04}", number)},
                         {"name", number == 4400 ? "Front gate" : ""}};
    wire.Send(HttpRequest("POST /v1/SetDevice", kBearer, device.dump()));
    ASSERT_EQ(wire.Next().Status(), 200);
  }
  SignIn();
  EXPECT_SHOWS("#device-count strong", "4,500");
  Go("devices");
  const std::string serials = "#devices td.serial";
  ASSERT_SHOWS(serials, AllOf(StartsWith("d0000|"), EndsWith("|d0019")));
  browser.Click("[name=next]");
  ASSERT_SHOWS(serials, AllOf(StartsWith("d0020|"), EndsWith("|d0039")));
  browser.Click("[name=previous]");
  ASSERT_SHOWS(serials, StartsWith("d0000|"));

  browser.Type("#devices input", "d31");
  ASSERT_SHOWS(serials, AllOf(StartsWith("d3100|"), EndsWith("|d3119")));
  browser.Click("[name=next]");
  ASSERT_SHOWS(serials, StartsWith("d3120|"));
  browser.Type("#devices input", kEmptyField + "GATE");
  ASSERT_SHOWS(serials, "d4400");

  browser.Click(serials + " a");
  EXPECT_SHOWS("#device", AllOf(HasSubstr("Online"), HasSubstr("Front gate")));
  Call("DelDevice", {{"serial", "d4400"}});
  EXPECT_SHOWS("#device h2", "d4400 Offline");
  browser.Run("history.back()");
  EXPECT_SHOWS("#devices .empty", "No device that is online matches.");
  browser.Type("#devices input", kEmptyField + "d44");
  ASSERT_SHOWS(serials, StartsWith("d4401|"));
  Go("devices");
  EXPECT_SHOWS(serials, StartsWith("d0000|"));
  EXPECT_EQ(browser.Run("return document.querySelector('#devices input').value"), "");
}

TEST_F(SlowDashboardTest, ShowsSimulatedDevicesWithTheirSnapshotsAndTheirCalls) {
  Simulate({"--cameras", "2", "--nvrs", "1", "--channels", "3", "--heartbeat", "100ms", "--snapshot",
            SourcePath("streaming_stub/simulator/playroom.jpg")});
  SignIn();
  EXPECT_SHOWS("#device-count strong", "3");
  EXPECT_SHOWS("#rate .legend b", ContainsRegex("^[1-9]"));
  Go("devices");
  browser.Click("tr[data-key=nvr1] a");
  EXPECT_SHOWS("#channels strong", "Room 1|Room 2|Room 3");
  EXPECT_EVENTUALLY(browser.Run("return [...document.querySelectorAll('#channels img')]"
                                ".filter((picture) => picture.naturalWidth > 0).length") == 3);

  Go("calls");
  EXPECT_SHOWS("#apis", HasSubstr("SetDevice"));
  EXPECT_THAT(browser.Text("#apis"), Not(HasSubstr("List")));
  EXPECT_EVENTUALLY(host.Call("GetDevice", R"({"serial": "none"})").Status() == 404 &&
                    testing::Value(browser.Text("#latency .legend b"), ContainsRegex("^[0-9.]+ .*s")));
  browser.Click("#apis tr[data-key=GetDevice] a");
  EXPECT_SHOWS("#latest", AllOf(HasSubstr("GetDevice Failed 127.0.0.1"), Not(HasSubstr("SetDevice"))));
}

TEST_F(SlowDashboardTest, DrainsByAClickAndAsksBeforeTheLastNode) {
  ReportNode("a", 3, 10);
  ReportNode("b", 0, 0);
  const auto isDraining = [this](int index) {
    return host.Must("ListMediaNodes")["nodes"][index]["draining"] == true;
  };
  SignIn();
  EXPECT_SHOWS("#media .gauge", "3 of 10|0");
  EXPECT_EQ(browser.Run("return document.querySelector('#media rect:last-child').getAttribute('width')"),
            "30%");

  browser.Click("#media [data-key=a] button");
  ASSERT_SHOWS("#media button", "Resume|Drain");
  EXPECT_TRUE(isDraining(0));
  browser.Click("#media [data-key=b] button");
  ASSERT_SHOWS("#dialog h2", "Drain b?");
  EXPECT_FALSE(isDraining(1));
  browser.Click("[name=confirm]");
  ASSERT_SHOWS("#media button", "Resume|Resume");
  EXPECT_SHOWS("#media-count", HasSubstr("0 taking streams"));
  browser.Click("#media [data-key=a] button");
  EXPECT_EVENTUALLY(!isDraining(0));
}

TEST_F(SlowDashboardTest, GivesAPlayUrlAndFollowsViewersAlertsAndStock) {
  FillWith("gate");
  SignIn();
  EXPECT_SHOWS("#stream-count", "Live streams 1 with 7 viewers");
  EXPECT_SHOWS("#alerts tbody", StartsWith("Channel offline gate / 2 gate"));
  EXPECT_SHOWS("#rounds tbody", "gate Open 5 of 5");
  Call("ClaimCode", {{"round", "gate"}, {"account", "mei"}});
  EXPECT_SHOWS("#rounds tbody", "gate Open 4 of 5");

  browser.Click("#streams [name=play]");
  browser.Click("[name=copy]");
  EXPECT_SHOWS("[name=copy]", "Copied|Copy");
  browser.Click("[name=close]");
  const std::string url = browser.Clipboard();
  ASSERT_THAT(url, ContainsRegex("^rtsp://.*/gate/1\\?token="));
  const Json check = {
      {"token", url.substr(url.find('=') + 1)}, {"serial", "gate"}, {"channel", 1}, {"view", "v"}};
  EXPECT_EQ(host.Must("CheckToken", check.dump())["allowed"], true);
  Go("streams");
  EXPECT_SHOWS("#views tbody", HasSubstr("dashboard gate / 1"));
}

TEST_F(SlowDashboardTest, SaysWhenRedisOrTheServerIsAwayAndComesBack) {
  Call("SetDevice", {{"serial", "gate"}});
  SignIn();
  ASSERT_SHOWS("#device-count strong", "1");

  redis.Kill();
  EXPECT_SHOWS("#notices",
               AllOf(StartsWith("Redis is away."), HasSubstr(redis.Address()), HasSubstr("as it was at")));
  EXPECT_SHOWS("#state, #device-count strong, #health .badge", "Redis away|1|Not ready");
  redis.Start();
  EXPECT_SHOWS("#state, .notice.bad, #device-count strong", "Live|1");

  ASSERT_EQ(host.Stop(SIGTERM), 0);
  EXPECT_SHOWS("#notices", StartsWith("The server is away."));
  EXPECT_SHOWS("#health .badge", "Not known");
  host.Start();
  EXPECT_SHOWS("#state, .notice.bad, #device-count strong", "Live|0");
}

}  // namespace
}  // namespace easy::test
