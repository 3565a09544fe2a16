#include "streaming_stub/video/VideoSettings.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "os/Url.h"
#include "streaming_stub/host/Address.h"

namespace easy::stub {
namespace {

using namespace std::chrono_literals;

struct Scheme {
  std::string_view name;
  uint16_t port;
};
constexpr Scheme kHttp[] = {{"http", 80}};
constexpr Scheme kWeb[] = {{"http", 80}, {"https", 443}};
constexpr Scheme kRtsp[] = {{"rtsp", 554}};

// Gives its server. Only the URL of a web proxy may have a path.
Endpoint ReadUrl(const ConfigSection& section, std::string_view key, std::span<const Scheme> schemes,
                 std::string& url) {
  section.Read(key, url);
  if (!section.Has(key)) return {};
  url.erase(url.find_last_not_of('/') + 1);
  const Url parsed = url.find_first_of("@? ") == std::string::npos ? Url::Parse(url).value_or(Url()) : Url();
  const auto scheme = std::ranges::find(schemes, parsed.scheme, &Scheme::name);
  if (scheme != schemes.end() && (parsed.path.empty() || schemes.size() > 1)) {
    const Result<Endpoint> server = Endpoint::Parse(parsed.host, parsed.port.value_or(scheme->port));
    if (server.Ok() && server->port != 0 && !IsWildcard(server->host)) return *server;
  }
  section.Fail(key,
               fmt::format("must be {}://host:port, with an address that others can reach", schemes[0].name));
  return {};
}

Endpoint ReadServer(const ConfigSection& node, std::string_view key, std::span<const Scheme> schemes) {
  std::string url;
  if (!node.Has(key)) node.Fail(key, fmt::format("is missing; give it as {}://host:port", schemes[0].name));
  return ReadUrl(node, key, schemes, url);
}

// Any other address may be a router's, so the node listens on all of its own.
Endpoint ReadListener(const ConfigSection& node, std::string_view key, Endpoint reached) {
  if (!IsLoopback(reached.host)) reached.host = "::";
  node.Read(key, reached);
  return reached;
}

NodeSettings ReadNode(const ConfigSection& entry) {
  NodeSettings node;
  entry.Read("name", node.name);
  const auto isPlain = [](unsigned char c) { return std::isalnum(c) || c == '-' || c == '_' || c == '.'; };
  if (node.name.empty() || node.name.size() > 64 || !std::ranges::all_of(node.name, isPlain))
    entry.Fail("name", "must be 1 to 64 letters, digits, dots, - or _");
  node.api = ReadServer(entry, "api", kHttp);
  node.rtsp = ReadServer(entry, "rtsp", kRtsp);
  node.rtspListen = ReadListener(entry, "rtsp_listen", node.rtsp);
  node.hlsListen = ReadListener(entry, "hls_listen", ReadUrl(entry, "hls", kWeb, node.hlsUrl));
  if (node.hlsUrl.starts_with("https://") && !entry.Has("hls_listen"))
    entry.Fail("hls_listen", "is needed with https; set it to where your TLS proxy sends the requests");
  entry.Read("trusted_proxies", node.trustedProxies);
  for (const std::string& proxy : node.trustedProxies) {
    if (!Network::Parse(proxy))
      entry.Fail("trusted_proxies",
                 fmt::format("has {}; write each as 10.0.0.0/8, fd00::/8 or one address", proxy));
  }
  entry.Read("weight", node.weight, 1, 1'000'000);
  entry.Read("capacity", node.capacity, 0, INT32_MAX);
  return node;
}

}  // namespace

void VideoSettings::Read(const ConfigSection& top) {
  const ConfigSection rtsp = top.Section("rtsp");
  rtsp.Read("listen", rtspListen);
  const ConfigSection video = top.Section("video");
  ReadUrl(video, "rtsp_url", kRtsp, rtspUrl);
  ReadUrl(video, "http_url", kWeb, httpUrl);
  ReadUrl(video, "callback_url", kWeb, callbackUrl);
  ReadUrl(video, "source_url", kRtsp, sourceUrl);
  video.Read("node_secret", nodeSecret);
  if (video.Has("node_secret") && nodeSecret.size() < 16)
    video.Fail("node_secret", "is shorter than 16 bytes; make one with: openssl rand -hex 32");
  video.Read("poll_interval", times.pollInterval, 50ms, 5s);
  video.Read("start_timeout", times.startTimeout, 1s, 1min);
  video.Read("linger", times.linger, 1s, 1h);
  top.ReadEach("media_nodes", [this](const ConfigSection& entry) {
    NodeSettings node = ReadNode(entry);
    if (std::ranges::count(nodes, node.name, &NodeSettings::name) > 0)
      entry.Fail("name", "is that of an earlier node; give each its own");
    if (std::ranges::count(nodes, node.api, &NodeSettings::api) > 0)
      entry.Fail("api", "is that of an earlier node; list each server once");
    nodes.push_back(std::move(node));
  });
  needsListener = rtsp.Has("listen") || !nodes.empty();
}

}  // namespace easy::stub
