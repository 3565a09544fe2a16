#include "tests/bench/fleet/MockNode.h"

#include <fmt/format.h>

#include <algorithm>

#include "os/Secret.h"
#include "tests/bench/harness/Verdict.h"

namespace easy::bench {
namespace {

constexpr std::string_view kNodeSecret = "6d1f0b8c47a2493e95c3d7e0a4b86f12";

// What stands between `before` and the next `after`.
std::string_view Between(std::string_view text, std::string_view before, char after) {
  const size_t start = text.find(before);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + before.size());
  return text.substr(0, text.find(after));
}

std::string PathOf(size_t camera) { return fmt::format("pull-camera{}-1", camera); }

std::string Answer(std::string_view request) {
  const std::string_view asked = Between(request, "/v3/paths/get/", ' ');
  const bool isList = request.starts_with("GET /v3/paths/list");
  std::vector<std::string> paths;
  for (size_t camera = 0; camera < MockNode::kLive; ++camera) {
    if (!isList && asked != PathOf(camera)) continue;
    paths.push_back(fmt::format(R"({{"name":"{}","ready":true,"source":{{"id":"a"}},"bytesReceived":{}}})",
                                PathOf(camera), WallMicroseconds() / 4));
  }
  const bool isAbsent = !asked.empty() && paths.empty();
  const std::string items = fmt::format("{}", fmt::join(paths, ","));
  const std::string body = asked.empty() ? R"({"items":[)" + items + "]}" : items;
  return fmt::format("HTTP/1.1 {}\r\nContent-Length: {}\r\n\r\n{}", isAbsent ? "404 Not Found" : "200 OK",
                     body.size(), body);
}

}  // namespace

MockNode::MockNode() : fServer([this](const FileDescriptor& socket) { Serve(socket); }) {}

void MockNode::Serve(const FileDescriptor& socket) const {
  for (std::string request; !fIsDown;) {
    const std::string bytes = test::Receive(socket);
    if (bytes.empty()) return;
    request += bytes;
    if (request.ends_with("\r\n\r\n")) test::SendAll(socket, Answer(std::exchange(request, "")));
  }
}

std::string MockNode::Settings() const {
  return fmt::format(
      "video: {{node_secret: {0}}}\n"
      "media_nodes: [{{name: mock, api: 'http://{1}', rtsp: 'rtsp://{1}', hls: 'http://{1}'}}]\n{2}",
      kNodeSecret, test::Loopback(fServer.Port()), Catalogue());
}

std::string MockNode::Catalogue() {
  std::string yaml = "cameras:\n";
  for (size_t camera = 0; camera < kCameras; ++camera)
    yaml += fmt::format("- {{serial: camera{0}, site: north, source: 'rtsp://192.0.2.7/{0}'}}\n", camera);
  return yaml;
}

Viewer::Viewer(const HttpServer& server, size_t number, size_t camera)
    : fServer(server), fNumber(number), fCamera(camera) {
  const std::string wish =
      fmt::format(R"({{"serial":"camera{}","channel":1,"viewer":"v{}"}})", camera, number);
  fToken = Between(server.Call("IssueToken", wish), R"("token":")", '"');
}

void Viewer::OpenRtsp() const {
  RequireRedirect(
      Exchange(fServer.RtspPort(),
               fmt::format("DESCRIBE rtsp://localhost/camera{}/1?token={} RTSP/1.0\r\nCSeq: 1\r\n\r\n",
                           fCamera, fToken)));
}

void Viewer::OpenHls() const {
  RequireRedirect(
      Exchange(fServer.Port(),
               fmt::format("GET /hls/camera{}/1/index.m3u8?token={} HTTP/1.1\r\nHost: localhost\r\n\r\n",
                           fCamera, fToken)));
}

void Viewer::RequireRedirect(const Reply& reply) const {
  const std::string_view location = Between(reply.head, "Location: ", '\r');
  const bool isRight = location.find(PathOf(fCamera)) != location.npos && location.ends_with(fToken);
  Require(reply.status == 302 && isRight, "a viewer was not sent to the stream: {}{}", reply.head,
          reply.body);
}

std::string Viewer::Question(std::string_view protocol) const {
  const std::string body = fmt::format(
      R"({{"action":"read","protocol":"{}","path":"{}","id":"link-{}","ip":"192.0.2.9","query":"token={}"}})",
      protocol, PathOf(fCamera), fNumber, fToken);
  return fmt::format(
      "POST /media/auth?node=mock&key={} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n{}",
      DeriveSecret(kNodeSecret, "node mock"), body.size(), body);
}

}  // namespace easy::bench
