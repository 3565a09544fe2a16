#include "streaming_stub/video/MediaMtx.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "os/Text.h"
#include "os/Url.h"
#include "streaming_stub/host/Address.h"
#include "streaming_stub/video/StableUrl.h"

namespace easy::stub {
namespace {

constexpr std::string_view kPull = "pull-";
constexpr std::string_view kPush = ".sdp";
// Asked twice, a node that has gone silent is dead after twice this.
constexpr Milliseconds kPatience{1500};
// An HLS player asks for a segment every few seconds, and counts as a reader until it has not for this long.
constexpr Milliseconds kHlsIdle{15'000};

constexpr std::string_view kConfiguration =
    R"(# MediaMTX for the media node "{name}", from `streaming_stub node-config`.
# It holds the node's key, which opens every camera: let only MediaMTX read it.
logLevel: info

authMethod: http
authHTTPAddress: {callback}
authHTTPExclude: {excluded}

api: true
apiAddress: {api}
apiAllowOrigins: []

rtsp: true
rtspAddress: {rtsp}
rtspTransports: [tcp]
rtspEncryption: "no"

hls: {has_hls}
hlsAddress: {hls}
hlsTrustedProxies: {proxies}
hlsVariant: fmp4
hlsMuxerCloseAfter: {hls_idle}ms

metrics: false
playback: false
pprof: false
rtmp: false
srt: false
webrtc: false

paths:
  # A camera of the catalogue. The control plane redirects the node to it.
  '~^(pull-[^/]+)$':
    source: {source}
    rtspTransport: tcp
    sourceOnDemand: true
    sourceOnDemandStartTimeout: {start}ms
    sourceOnDemandCloseAfter: {linger}ms
  # A device that has been told to push.
  '~^[^/]+/[0-9]+\.sdp$':
    source: publisher
    overridePublisher: false
)";

bool IsPlain(unsigned char c) { return std::isalnum(c) || c == '-' || c == '.'; }

// With no host, MediaMTX listens on every address of both families.
std::string Listening(const Endpoint& endpoint) {
  return DumpJson(endpoint.host == "::" ? fmt::format(":{}", endpoint.port) : endpoint.ToString());
}

// What is absent or of another type reads as null.
const Json& Member(const Json& object, const char* name) {
  static const Json kNull;
  const auto found = object.find(name);
  return found != object.end() ? *found : kNull;
}

std::string TextOf(const Json& object, const char* name) {
  const Json& value = Member(object, name);
  return value.is_string() ? value.get<std::string>() : "";
}

int64_t NumberOf(const Json& object, const char* name) {
  const Json& value = Member(object, name);
  return value.is_number_integer() ? std::max<int64_t>(value.get<int64_t>(), 0) : 0;
}

// Only where the list of sessions shows it too, or its holder could not be kicked.
std::string TokenOf(const Json& client) {
  const std::string token = QueryValue(TextOf(client, "query"), "token");
  return token.empty() ? TextOf(client, "user") : token;
}

bool IsReady(const Json& path) { return Member(path, "ready") == true || Member(path, "available") == true; }

Status Unexpected(int status) {
  return {
      Status::kFailed,
      fmt::format("its API gave an unexpected reply with status {}; run it with the file from node-config",
                  status)};
}

}  // namespace

std::string MediaMtx::PathOf(const Stream& stream) {
  const auto& [serial, channel] = stream.camera;
  if (!stream.isPulled) return fmt::format("{}/{}{}", serial, channel, kPush);
  std::string path(kPull);
  for (const unsigned char c : serial)
    path += IsPlain(c) ? std::string(1, static_cast<char>(c)) : fmt::format("_{:02X}", c);
  return fmt::format("{}-{}", path, channel);
}

std::optional<Stream> MediaMtx::StreamAt(std::string_view path) {
  Stream stream{.isPulled = !path.ends_with(kPush)};
  if (stream.isPulled && !path.starts_with(kPull)) return std::nullopt;
  const std::string_view name =
      stream.isPulled ? path.substr(kPull.size()) : path.substr(0, path.size() - kPush.size());
  const size_t end = name.rfind(stream.isPulled ? '-' : '/');
  auto& [serial, channel] = stream.camera;
  serial = name.substr(0, end);
  channel = ParseInteger(name.substr(end + 1)).value_or(-1);
  if (stream.isPulled) {
    std::ranges::replace(serial, '_', '%');
    serial = UrlDecode(serial, false);
  }
  // A stream has one path, or a camera could be pulled twice.
  if (serial.empty() || channel < 0 || PathOf(stream) != path ||
      (!stream.isPulled && !WhyNoPush(serial).empty()))
    return std::nullopt;
  return stream;
}

std::string MediaMtx::WhyNoPush(std::string_view serial) {
  if (!serial.starts_with('.') && std::ranges::all_of(serial, [](char c) { return IsPlain(c) || c == '_'; }))
    return "";
  return "the device would push to a path named after its serial, where MediaMTX takes only letters, digits, "
         "dots, - and _; change the serial, or list the camera with a source";
}

std::string MediaMtx::RtspUrl(const NodeSettings& node, const Stream& stream) {
  return fmt::format("rtsp://{}/{}", node.rtsp.ToString(), PathOf(stream));
}

// GStreamer drops the query, and the path's last part with it, when it makes a track's URL. FFmpeg cuts
// credentials short.
std::string MediaMtx::ViewerUrl(const NodeSettings& node, const Stream& stream, Client client,
                                std::string_view token) {
  const std::string encoded = UrlEncode(token);
  if (client == Client::kHls)
    return fmt::format("{}/{}/index.m3u8?token={}", node.hlsUrl, PathOf(stream), encoded);
  if (client == Client::kRtsp) return fmt::format("{}?token={}", RtspUrl(node, stream), encoded);
  return fmt::format("rtsp://{}:token@{}/{}", encoded, node.rtsp.ToString(), PathOf(stream));
}

std::string MediaMtx::Configuration(const NodeSettings& node, const NodeLinks& links,
                                    const VideoTimes& times) {
  const bool isLocal = IsLoopback(node.api.host);
  const Endpoint api{isLocal ? node.api.host : "::", node.api.port};
  return fmt::format(
      kConfiguration, fmt::arg("name", node.name), fmt::arg("callback", DumpJson(links.callbackUrl)),
      fmt::arg("excluded", isLocal ? "[{action: api}]" : "[]"), fmt::arg("api", Listening(api)),
      fmt::arg("rtsp", Listening(node.rtspListen)), fmt::arg("has_hls", !node.hlsUrl.empty()),
      fmt::arg("hls", Listening(node.hlsListen)), fmt::arg("proxies", DumpJson(node.trustedProxies)),
      fmt::arg("hls_idle", std::max(kHlsIdle, times.linger).count()),
      fmt::arg("source", DumpJson(links.sourceUrl + "/$G1")), fmt::arg("start", times.startTimeout.count()),
      fmt::arg("linger", times.linger.count()));
}

Question MediaMtx::ReadQuestion(std::string_view body) {
  const Result<Json> json = ParseJson(body);
  if (!json.Ok()) return {};
  const std::string action = TextOf(*json, "action");
  const std::string protocol = TextOf(*json, "protocol");
  return {.action = action == "read" && protocol == "rtsp"  ? Question::kWatchRtsp
                    : action == "read" && protocol == "hls" ? Question::kWatchHls
                    : action == "publish"                   ? Question::kPublish
                    : action == "api"                       ? Question::kControl
                                                            : Question::kOther,
          .stream = StreamAt(TextOf(*json, "path")),
          .query = TextOf(*json, "query"),
          .token = TokenOf(*json),
          .address = TextOf(*json, "ip"),
          .connection = TextOf(*json, "id"),
          .bearer = TextOf(*json, "token")};
}

MediaMtx::MediaMtx(const NodeSettings& node, std::string key) : fApi(node.api, std::move(key), kPatience) {}

Result<std::vector<LiveStream>> MediaMtx::Streams() {
  const Result<Json> paths = List("paths");
  if (!paths.Ok()) return paths.GetStatus();
  std::vector<LiveStream> streams;
  for (const Json& path : *paths) {
    const std::optional<Stream> stream = StreamAt(TextOf(path, "name"));
    if (stream && stream->isPulled && TextOf(path, "confName") == PathOf(*stream)) RemoveOwnRule(*stream);
    if (!stream || !IsReady(path)) continue;
    streams.push_back({*stream, TextOf(path, "readyTime") + TextOf(Member(path, "source"), "id"),
                       std::ssize(Member(path, "readers")), NumberOf(path, "bytesReceived"),
                       TextOf(Member(path, "source"), "id")});
  }
  return streams;
}

Result<bool> MediaMtx::Has(const Stream& stream) {
  const Result<HttpClient::Response> reply = Get("/v3/paths/get/" + PathOf(stream));
  if (!reply.Ok()) return reply.GetStatus();
  if (reply->status == 404) return false;
  const Result<Json> path = ParseJson(reply->body);
  if (reply->status != 200 || !path.Ok()) return Unexpected(reply->status);
  return IsReady(*path);
}

Result<std::vector<Player>> MediaMtx::Players() {
  const Result<Json> sessions = List("rtspsessions");
  if (!sessions.Ok()) return sessions.GetStatus();
  std::vector<Player> players;
  for (const Json& session : *sessions) {
    const std::optional<Stream> stream = StreamAt(TextOf(session, "path"));
    const std::string state = TextOf(session, "state");
    if (!stream || state == "publish") continue;
    const Json& connections = Member(session, "conns");
    const bool isConnected = connections.is_array() && !connections.empty() && connections[0].is_string();
    const Result<Endpoint> peer = Endpoint::Parse(TextOf(session, "remoteAddr"));
    players.push_back(
        {TextOf(session, "id"), isConnected ? connections[0].get<std::string>() : TextOf(session, "id"),
         *stream, TextOf(session, "query"), TokenOf(session), peer.Ok() ? peer->host : "", state == "read"});
  }
  return players;
}

Result<std::set<std::string>> MediaMtx::Connections() { return Ids("rtspconns"); }

Result<std::set<std::string>> MediaMtx::Sessions() { return Ids("rtspsessions"); }

// If it fails, the next poll finds the session again.
void MediaMtx::Kick(const std::string& session) {
  std::ignore = fApi.Post("/v3/rtspsessions/kick/" + UrlEncode(session), "");
}

// The API cannot kick a source, but a path is closed when another rule comes to govern it. A rule that is
// left behind is removed by the next poll.
Status MediaMtx::Drop(const Stream& stream) {
  const Result<HttpClient::Response> reply = fApi.Post("/v3/config/paths/add/" + PathOf(stream), "{}");
  RemoveOwnRule(stream);
  if (!reply.Ok()) return reply.GetStatus();
  return reply->status == 200 ? Status() : Unexpected(reply->status);
}

void MediaMtx::RemoveOwnRule(const Stream& stream) {
  std::ignore = fApi.Delete("/v3/config/paths/delete/" + PathOf(stream));
}

Result<std::set<std::string>> MediaMtx::Ids(std::string_view things) {
  const Result<Json> items = List(things);
  if (!items.Ok()) return items.GetStatus();
  std::set<std::string> ids;
  for (const Json& item : *items) ids.insert(TextOf(item, "id"));
  return ids;
}

// The second try is for a connection that the node had closed.
Result<HttpClient::Response> MediaMtx::Get(const std::string& target) {
  for (int attempt = 0; attempt < 2; ++attempt) {
    Result<HttpClient::Response> reply = fApi.Get(target);
    if (!reply.Ok() || reply->status != 0) return reply;
  }
  return Status(Status::kFailed, "its API does not answer");
}

// In one page, as pages of a list that changes can miss items.
Result<Json> MediaMtx::List(std::string_view things) {
  const Result<HttpClient::Response> reply = Get(fmt::format("/v3/{}/list?itemsPerPage=1000000", things));
  if (!reply.Ok()) return reply.GetStatus();
  Result<Json> list = ParseJson(reply->body);
  if (reply->status != 200 || !list.Ok() || !Member(*list, "items").is_array())
    return Unexpected(reply->status);
  return std::move((*list)["items"]);
}

}  // namespace easy::stub
