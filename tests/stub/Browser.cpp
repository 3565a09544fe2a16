#include "tests/stub/Browser.h"

#include <unistd.h>

#include <csignal>

namespace easy::test {
namespace {

// A browser starts slowly on a machine that runs several.
constexpr Milliseconds kDriverPatience = 120s;

bool IsFailure(const Json& value) { return value.is_object() && value.contains("error"); }

}  // namespace

Browser::Browser()
    : fDriver({"chromedriver", "--port=" + std::to_string(fPort)},
              {.environment = {"TMPDIR=" + fFolder.Path(), "HOME=" + fFolder.Path()}}),
      fClient({"127.0.0.1", fPort}, "none", kDriverPatience) {
  std::signal(SIGPIPE, SIG_IGN);
  Await("chromedriver", [this] {
    if (!fDriver.IsRunning()) throw std::runtime_error("no chromedriver; scripts/test --slow installs it");
    return Connect(fPort).IsOpen();
  });
  // Over a pipe, the browser ends with its driver.
  Json flags = {"--headless",
                "--remote-debugging-pipe",
                "--user-data-dir=" + fFolder.Path("profile"),
                "--disable-gpu",
                "--disable-dev-shm-usage",
                "--disable-quic",
                "--no-first-run",
                "--no-proxy-server",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"};
  if (geteuid() == 0) flags.push_back("--no-sandbox");
  Json request;
  Json& wanted = request["capabilities"]["alwaysMatch"];
  wanted["goog:chromeOptions"]["args"] = flags;
  wanted["goog:loggingPrefs"] = {{"browser", "WARNING"}, {"performance", "INFO"}};
  fSession += "/" + Must("", request)["sessionId"].get<std::string>();
  Open("about:blank");
  Resize(1280, 900);
  Requests();  // those of its own first page
  Complaints();
}

Browser::~Browser() { std::ignore = fClient.Delete(fSession); }

Json Browser::Try(const std::string& path, const Json& body) {
  const Result<stub::HttpClient::Response> response = fClient.Post(fSession + path, body.dump());
  if (!response.Ok() || response->status == 0)
    throw std::runtime_error("chromedriver did not answer " + path);
  return Json::parse(response->body)["value"];
}

Json Browser::Must(const std::string& path, const Json& body) {
  Json value = Try(path, body);
  if (IsFailure(value)) throw std::runtime_error(path + " failed: " + value["message"].dump());
  return value;
}

void Browser::Resize(int width, int height) {
  Must("/goog/cdp/execute",
       {{"cmd", "Emulation.setDeviceMetricsOverride"},
        {"params", {{"width", width}, {"height", height}, {"deviceScaleFactor", 1}, {"mobile", false}}}});
}

void Browser::PreferDark(bool isDark) {
  Json request = {{"cmd", "Emulation.setEmulatedMedia"}};
  request["params"]["features"][0] = {{"name", "prefers-color-scheme"}, {"value", isDark ? "dark" : "light"}};
  Must("/goog/cdp/execute", request);
}

void Browser::Open(const std::string& url) { Must("/url", {{"url", url}}); }

Json Browser::Run(const std::string& script, const Json& arguments) {
  return Must("/execute/sync", {{"script", script}, {"args", arguments}});
}

std::string Browser::Text(const std::string& selector) {
  return Run(R"(return [...document.querySelectorAll(arguments[0])].filter((match) => match.checkVisibility())
                  .map((match) => match.innerText.replace(/\s+/g, ' ').trim()).join('|'))",
             Json::array({selector}));
}

testing::AssertionResult Browser::Shows(const std::string& selector,
                                        const testing::Matcher<std::string>& wanted) {
  std::string text;
  if (Eventually([&] { return wanted.Matches(text = Text(selector)); })) return testing::AssertionSuccess();
  return testing::AssertionFailure() << selector << " shows \"" << text << "\" in: " << Text("body");
}

void Browser::Act(const std::string& selector, const std::string& action, const Json& body) {
  Json outcome;
  const bool isDone = Eventually([&] {
    outcome = Try("/element", {{"using", "css selector"}, {"value", selector}});
    if (!IsFailure(outcome)) outcome = Try("/element/" + outcome.front().get<std::string>() + action, body);
    return !IsFailure(outcome);
  });
  if (!isDone) throw std::runtime_error("cannot use " + selector + ": " + outcome["message"].dump());
}

std::string Browser::Clipboard() {
  Must("/permissions", {{"descriptor", {{"name", "clipboard-read"}}}, {"state", "granted"}});
  return Run("return navigator.clipboard.readText()");
}

std::vector<std::string> Browser::Requests() {
  std::vector<std::string> urls;
  for (const Json& entry : Must("/se/log", {{"type", "performance"}})) {
    const Json event = Json::parse(entry["message"].get<std::string>())["message"];
    if (event["method"] != "Network.requestWillBeSent") continue;
    // The browser has pages of its own.
    if (event["params"].value("documentURL", "").starts_with("http"))
      urls.push_back(event["params"]["request"]["url"]);
  }
  return urls;
}

std::vector<std::string> Browser::Complaints() {
  std::vector<std::string> lines;
  for (const Json& entry : Must("/se/log", {{"type", "browser"}})) {
    // A request that failed is the server's word, which the page deals with.
    if (entry["source"] != "network") lines.push_back(entry["message"]);
  }
  return lines;
}

}  // namespace easy::test
