#include "tests/stub/VideoRig.h"

#include <fmt/core.h>

namespace easy::test {
namespace {

Json Paths(uint16_t apiPort) {
  Wire wire(apiPort);
  wire.Send("GET /v3/paths/list HTTP/1.0\r\n\r\n");
  std::string reply;
  for (std::string bytes; !(bytes = Receive(wire.Socket())).empty();) reply += bytes;
  return Json::parse(reply.substr(reply.find("\r\n\r\n"))).at("items");
}

size_t Occurrences(const std::string& text, std::string_view part) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(part, at + 1)) != std::string::npos;) ++count;
  return count;
}

void Run(MediaServer& server, const std::string& file) {
  server.process.emplace(Words{"mediamtx", file});
  Await("MediaMTX", [&] {
    if (!server.process->IsRunning()) throw std::runtime_error("MediaMTX ended: " + server.process->Output());
    return server.process->Output().find("[API] listener opened") != std::string::npos;
  });
}

Words PlayCommand(const std::string& url) {
  Words command{"ffmpeg", "-nostdin",         "-v", "error", "-threads", "1", "-probesize",
                "32",     "-analyzeduration", "1"};
  command.insert(command.end(), {"-i", url, "-flush_packets", "1", "-f", "framecrc", "-"});
  return command;
}

}  // namespace

std::string MissingVideoProgram() {
  for (const char* program : {"mediamtx", "ffmpeg", "gst-launch-1.0"}) {
    if (ChildProcess({"sh", "-c", "command -v \"$0\"", program}).Wait() != 0) return program;
  }
  return "";
}

std::string MediaServer::Yaml() const {
  return fmt::format(
      "{{name: {}, api: 'http://{}', rtsp: 'rtsp://{}', hls: 'http://{}', trusted_proxies: [127.0.0.1]}}",
      name, Loopback(apiPort), Loopback(rtspPort), Loopback(hlsPort));
}

void MediaServer::Start(const Host& host) {
  const Ended printed = RunStub({"node-config", name, "-c", host.file});
  if (printed.status != 0) throw std::runtime_error(printed.errors);
  Run(*this, host.folder.Write(name + ".yml", printed.output));
}

Words MediaServer::Streams() const {
  Words names;
  for (const Json& path : Paths(apiPort)) {
    if (path.at("ready") == true) names.push_back(path.at("name"));
  }
  return names;
}

Words PushCommand(const std::string& url) {
  return {"ffmpeg",      "-nostdin",  "-v",
          "error",       "-re",       "-f",
          "lavfi",       "-i",        "testsrc=size=160x120:rate=5",
          "-pix_fmt",    "yuv420p",   "-c:v",
          "libx264",     "-threads",  "1",
          "-preset",     "ultrafast", "-tune",
          "zerolatency", "-g",        "5",
          "-f",          "rtsp",      "-rtsp_transport",
          "tcp",         url};
}

TestCamera::TestCamera() {
  Run(fServer, fFolder.Write("camera.yml",
                             fmt::format(R"(
api: true
apiAddress: {}
rtspAddress: {}
rtspTransports: [tcp]
rtmp: false
hls: false
webrtc: false
srt: false
authInternalUsers:
  - {{user: any, permissions: [{{action: publish}}, {{action: api}}]}}
  - {{user: admin, pass: {}, permissions: [{{action: read}}]}}
paths: {{main: {{}}}}
)",
                                         Loopback(fServer.apiPort), Loopback(fServer.rtspPort), kPassword)));
  fPicture.emplace(PushCommand(fServer.RtspUrl("main")));
  Await("the camera's picture", [this] { return !fServer.Streams().empty(); });
}

std::string TestCamera::Source() const {
  return fmt::format("rtsp://admin:{}@{}/main", kPassword, Loopback(fServer.rtspPort));
}

size_t TestCamera::Connections() const { return Paths(fServer.apiPort).at(0).at("readers").size(); }

Viewer::Viewer(const std::string& url) : fPlayer(PlayCommand(url)) {}

// A line for each decoded frame, with its size in bytes.
size_t Viewer::Frames() const { return Occurrences(fPlayer.Output(), " 28800, 0x"); }

bool Viewer::Sees() {
  const size_t wanted = Frames() + 3;
  return Eventually([&] { return Frames() >= wanted || !IsWatching(); }) && Frames() >= wanted;
}

testing::AssertionResult FfmpegSees(const std::string& url) {
  Viewer viewer(url);
  return viewer.Sees() ? testing::AssertionSuccess() : testing::AssertionFailure() << viewer.Errors();
}

testing::AssertionResult GstreamerSees(const std::string& url) {
  ChildProcess player({"gst-launch-1.0", "-v", "rtspsrc", "location=" + url, "latency=0", "!", "rtph264depay",
                       "!", "avdec_h264", "!", "fakesink", "silent=false"});
  const auto hasFrames = [&] { return Occurrences(player.Output(), "(28800 bytes") >= 10; };
  if (Eventually([&] { return hasFrames() || !player.IsRunning(); }) && hasFrames())
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << player.Errors() << player.Output();
}

Response Request(const std::string& url) {
  const size_t port = url.find(':', 5) + 1;
  Wire wire(static_cast<uint16_t>(std::stoi(url.substr(port))));
  wire.Send(url.starts_with("rtsp")
                ? fmt::format("DESCRIBE {} RTSP/1.0\r\nCSeq: 7\r\n\r\n", url)
                : HttpRequest("GET " + url.substr(url.find('/', port)), "Host: here\r\n"));
  const Packet reply = wire.Next();
  Response response{.status = reply.head.empty() ? 0 : std::stoi(reply.head.substr(9)), .body = reply.body};
  if (const size_t at = reply.head.find("Location: "); at != std::string::npos)
    response.location = reply.head.substr(at + 10, reply.head.find('\r', at) - at - 10);
  return response;
}

}  // namespace easy::test
