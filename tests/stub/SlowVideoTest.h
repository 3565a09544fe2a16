// A server, Redis, a camera and two real nodes.
#pragma once

#include <fmt/core.h>

#include "tests/stub/VideoRig.h"

namespace easy::test {

struct Pass {
  std::string token, rtsp, hls;
};

// An RTSP session that has been set up, and plays only when told to.
class Session {
 public:
  explicit Session(const std::string& url)
      : fUrl(url), fWire(static_cast<uint16_t>(std::stoi(url.substr(url.find(':', 5) + 1)))) {
    Ask("DESCRIBE");
    fWire.Send(fmt::format(
        "SETUP {}/trackID=0 RTSP/1.0\r\nCSeq: 1\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n\r\n",
        url));
    const std::string reply = Reply();
    const size_t id = reply.find("Session: ");
    if (id == std::string::npos) throw std::runtime_error("SETUP gave: " + reply);
    fHeader = reply.substr(id, reply.find_first_of(";\r", id) - id) + "\r\n";
  }

  bool Ask(std::string_view method) {
    fWire.Send(fmt::format("{} {} RTSP/1.0\r\nCSeq: 1\r\n{}\r\n", method, fUrl, fHeader));
    return Reply().starts_with("RTSP/1.0 200");
  }

 private:
  // Skips media. Empty once the node has closed the connection.
  std::string Reply() {
    std::string read;
    for (std::string bytes; !(bytes = Receive(fWire.Socket())).empty();) {
      const size_t start = (read += bytes).find("RTSP/1.0 ");
      if (read.find("\r\n\r\n", start) != std::string::npos) return read.substr(start);
    }
    return "";
  }

  const std::string fUrl;
  Wire fWire;
  std::string fHeader;
};

class SlowVideoTest : public testing::Test {
 protected:
  void SetUp() override {
    const std::string missing = MissingVideoProgram();
    if (missing.empty()) return;
    ASSERT_EQ(std::getenv("EASY_NEED_VIDEO"), nullptr) << missing << " is not in PATH";
    GTEST_SKIP() << "VIDEO IS NOT TESTED: " << missing << " is not in PATH";
  }

  void TearDown() override {
    if (!HasFailure() || !host) return;
    std::cout << host->process->Errors();
    for (const MediaServer* node : {&a, &b}) std::cout << node->name << ":\n" << node->process->Output();
  }

  StubOptions Options(uint16_t port) const {
    std::string top = fmt::format(
        "rtsp: {{listen: '{}'}}\nvideo: {{linger: 3s, poll_interval: 300ms, node_secret: one-secret-for-all, "
        "{}}}\n"
        "media_nodes: [{}]\n{}\ncameras:\n",
        Loopback(port), video, a.Yaml() + ", " + b.Yaml(), sites);
    for (const char* serial : {"gate", "yard", "hall", "Tür 1_-?"})
      top += fmt::format("- {{serial: '{}', site: north, source: '{}'}}\n", serial, camera->Source());
    top += fmt::format("- {{serial: broken, source: 'rtsp://{}/main'}}\n", Loopback(deadPort));
    return {.module = fmt::format(
                "redis: {{url: '{}', timeout: 5s}}, viewing: {{max_streams: {}, token_key: {}}}, {}",
                redis.Url(), cap, std::string(32, 'k'), module),
            .top = top};
  }

  void Start() {
    camera.emplace();
    host.emplace(Options(rtspPort));
    for (MediaServer* node : {&a, &b}) node->Start(*host);
    Await("both nodes", [this] { return Nodes() == 2; });
  }

  // With the first `from` in the settings' top lines changed.
  void Reload(const std::string& from, const std::string& to) {
    StubOptions options = Options(rtspPort);
    options.top.replace(options.top.find(from), from.size(), to);
    host->Configure(options);
    ASSERT_THAT(host->Reload(), HasSubstr("reloaded"));
  }

  // Where a node is sent for the camera "gate".
  Response AskForSource(const MediaServer& node) const {
    const std::string file = host->folder.Read(node.name + ".yml");
    const size_t start = file.find("rtsp://");
    return Request(file.substr(start, file.find("$G1") - start) + "pull-gate-1");
  }

  size_t Nodes() const { return host->Call("ListMediaNodes").Parsed().value("nodes", Json::array()).size(); }

  Pass Issue(const std::string& serial, const std::string& viewer = "ann", int64_t ttlMs = 600'000) const {
    const Json pass = host->Must(
        "IssueToken", Json{{"serial", serial}, {"channel", 1}, {"viewer", viewer}, {"ttl_ms", ttlMs}}.dump());
    return {pass["token"], pass["rtsp_url"], pass["hls_url"]};
  }

  Json RouteOf(const std::string& serial) const {
    return host->Call("GetAssociatedDarwin", Json{{"serial", serial}, {"channel", 1}}.dump()).Parsed();
  }
  MediaServer& NodeOf(const std::string& serial) { return RouteOf(serial).at("node") == "a" ? a : b; }
  MediaServer& Other(const MediaServer& node) { return &node == &a ? b : a; }

  // Takes the next command, and pushes where it says, as an EasyCamera does.
  static void Obey(Device& device, std::optional<ChildProcess>& pusher) {
    const Json command = device.Expect("MSG_SD_PUSH_STREAM_REQ");
    device.Ack(command);
    const auto text = [&](const char* name) { return command["Body"][name].get<std::string>(); };
    pusher.emplace(PushCommand(fmt::format("rtsp://{}:{}/{}/{}.sdp", text("Server_IP"), text("Server_PORT"),
                                           text("Serial"), text("Channel"))));
  }

  std::string video = "start_timeout: 25s";
  std::string module;
  std::string sites;
  int cap = 0;
  const uint16_t rtspPort = FreePort();
  const uint16_t deadPort = FreePort();
  RedisServer redis;
  std::optional<TestCamera> camera;
  MediaServer a{"a"};
  MediaServer b{"b"};
  std::optional<Host> host;
};

}  // namespace easy::test
