#include "streaming_stub/video/Video.h"

#include <event2/http.h>

#include <algorithm>

#include "os/ConfigText.h"
#include "streaming_stub/host/StateFolder.h"
#include "streaming_stub/video/Director.h"
#include "streaming_stub/video/RtspServer.h"

namespace easy::stub {
namespace {

constexpr size_t kMaxQuestionBytes = size_t{64} << 10;

// The configured URL, or else that of this server's listener.
Result<std::string> UrlOf(const Settings& settings, const std::string& configured, std::string_view scheme,
                          std::string_view key, const Endpoint& listen) {
  if (!configured.empty()) return configured;
  Result<Endpoint> address = FindAddress(settings.stateDir, key, listen);
  if (!address.Ok()) {
    return Status(Status::kFailed, fmt::format("{} has port 0; start the server first, or name a port", key));
  }
  if (!IsLoopback(listen.host) && !IsLoopback(settings.advertise)) address->host = settings.advertise;
  return fmt::format("{}://{}", scheme, address->ToString());
}

Result<std::string> RtspUrl(const Settings& settings, const std::string& configured) {
  return UrlOf(settings, configured, "rtsp", "rtsp.listen", settings.video.rtspListen);
}

Result<std::string> HttpUrl(const Settings& settings, const std::string& configured) {
  return UrlOf(settings, configured, "http", "api.listen", settings.apiListen);
}

// Browsers' players fetch it from any page, and no cache may keep a token or a node's address.
void Send(evhttp_request* request, const Direction& direction) {
  evkeyvalq* headers = evhttp_request_get_output_headers(request);
  evhttp_add_header(headers, "Content-Type", "text/plain; charset=utf-8");
  evhttp_add_header(headers, "X-Content-Type-Options", "nosniff");
  evhttp_add_header(headers, "Cache-Control", "no-store");
  evhttp_add_header(headers, "Access-Control-Allow-Origin", "*");
  if (direction.retryAfter > 0)
    evhttp_add_header(headers, "Retry-After", std::to_string(direction.retryAfter).c_str());
  const bool isFound = direction.status == Direction::kFound;
  if (isFound) evhttp_add_header(headers, "Location", direction.text.c_str());
  HttpApi::Send(request, {direction.status, isFound || direction.text.empty() ? "" : direction.text + '\n'});
}

void ServeRtsp(Director& director, const Frame& request, std::string address, Director::Done done) {
  if (const std::optional<SourceUrl> source = SourceUrl::Parse(request.target))
    return director.DirectNode(*source, std::move(done));
  const std::optional<StableUrl> url = StableUrl::OfRtsp(request.target);
  if (!url) return done({404, "a camera is at /<serial>/<channel>?token=..."});
  const bool isGstreamer = request.userAgent.find("GStreamer") != std::string::npos;
  director.DirectViewer(*url, isGstreamer ? Client::kGstreamer : Client::kRtsp, std::move(address),
                        std::move(done));
}

}  // namespace

Video::Video(EventThread& thread, const Module& module, const Throttle& throttle, HttpApi& api)
    : fThread(thread), fDirector(std::make_unique<Director>(thread, module, throttle)) {
  api.ServeWithoutToken(std::string(kHlsPrefix) + '/',
                        [this](evhttp_request* request) { ServeHls(request); });
  api.ServeWithoutToken(std::string(kCallbackPath),
                        [this](evhttp_request* request) { ServeCallback(request); });
}

Video::~Video() = default;

Status Video::Listen(const Settings& settings) {
  if (fRtsp || !settings.video.needsListener) return {};
  Result<Listener> listener = Listener::Open(fThread, settings.video.rtspListen, "rtsp.listen");
  if (!listener.Ok()) return listener.GetStatus();
  const Endpoint bound = listener->bound;
  fRtsp = std::make_unique<RtspServer>(fThread, std::move(*listener),
                                       std::bind_front(ServeRtsp, std::ref(*fDirector)));
  Log(LogLevel::kInfo, "serving cameras' URLs on rtsp://{}", bound.ToString());
  return NoteAddress(settings.stateDir, "rtsp.listen", bound);
}

Result<StableBases> Video::Bases(const Settings& settings) {
  const Result<std::string> rtsp = RtspUrl(settings, settings.video.rtspUrl);
  const Result<std::string> http = HttpUrl(settings, settings.video.httpUrl);
  if (!rtsp.Ok() || !http.Ok()) return (rtsp.Ok() ? http : rtsp).GetStatus();
  return StableBases{*rtsp, *http + std::string(kHlsPrefix)};
}

void Video::Configure(const VideoSettings& settings, const NodeKeys& keys, Milliseconds ttlInterval) {
  VideoTimes times = settings.times;
  times.pollInterval = std::min(times.pollInterval, ttlInterval);
  fDirector->Configure(settings.nodes, keys, times);
}

void Video::ServeHls(evhttp_request* request) {
  if ((evhttp_request_get_command(request) & (EVHTTP_REQ_GET | EVHTTP_REQ_HEAD)) == 0)
    return Send(request, {405, "this path takes only GET"});
  const std::optional<StableUrl> url = StableUrl::OfHls(evhttp_request_get_uri(request));
  if (!url) return Send(request, {404, "a camera is at /hls/<serial>/<channel>/index.m3u8?token=..."});
  fDirector->DirectViewer(*url, Client::kHls, std::string(HttpApi::ClientOf(request)),
                          std::bind_front(Send, request));
}

void Video::ServeCallback(evhttp_request* request) {
  const std::string_view body = HttpApi::BodyOf(request);
  if (body.empty() || body.size() > kMaxQuestionBytes) return Send(request, {401});
  fDirector->AnswerNode(HttpApi::QueryOf(request), body, std::bind_front(Send, request));
}

Result<std::string> NodeConfiguration(const Settings& settings, const std::string& name) {
  const VideoSettings& video = settings.video;
  const auto node = std::ranges::find(video.nodes, name, &NodeSettings::name);
  if (node == video.nodes.end()) {
    std::vector<std::string> names;
    for (const NodeSettings& known : video.nodes) names.push_back(known.name);
    return Status(Status::kInvalid, fmt::format("media_nodes has no node \"{}\"; {}", name,
                                                names.empty() ? "add it there" : SuggestName(name, names)));
  }
  const Result<std::string> callback = HttpUrl(settings, video.callbackUrl);
  const Result<std::string> source = RtspUrl(settings, video.sourceUrl);
  if (!callback.Ok() || !source.Ok()) return (source.Ok() ? callback : source).GetStatus();
  const Result<NodeKeys> keys = NodeKeys::Load(settings);
  if (!keys.Ok()) return keys.GetStatus();
  const std::string key = keys->KeyOf(name);
  return MediaMtx::Configuration(*node,
                                 {fmt::format("{}{}?node={}&key={}", *callback, kCallbackPath, name, key),
                                  fmt::format("{}{}/{}/{}", *source, kSourcePrefix, name, key)},
                                 video.times);
}

}  // namespace easy::stub
