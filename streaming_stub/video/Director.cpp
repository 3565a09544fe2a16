#include "streaming_stub/video/Director.h"

#include <algorithm>

#include "EasyViews.h"
#include "os/Secret.h"
#include "os/Url.h"
#include "streaming_stub/api/Failure.h"

namespace easy::stub {
namespace {

constexpr Milliseconds kBetweenLooks{100};
// Long enough for a hurried poll to show that the viewer has closed a player.
constexpr Milliseconds kWaitForSeat{400};

Direction Refusal(const Easy_Outcome& outcome) {
  return {FailureOf(outcome.error).status, std::string(View(outcome.message))};
}

Direction Refusal(const std::string& reason) {
  const bool isGenuine = reason == "revoked" || reason == "closed" || reason == "too_many_streams";
  return {isGenuine ? 403 : 401, "the token is refused: " + reason};
}

}  // namespace

Director::Director(EventThread& thread, const Module& module, const Throttle& throttle)
    : fModule(module),
      fThrottle(throttle),
      fTimer(thread, [this] { return RunDelayed(); }),
      fMailbox(thread) {}

void Director::Configure(const std::vector<NodeSettings>& nodes, const NodeKeys& keys,
                         const VideoTimes& times) {
  const auto isListed = [&](const NodeSettings& node) {
    return std::ranges::count(nodes, node.api, &NodeSettings::api) > 0;
  };
  fEvictions.remove_if(
      [&](const Eviction& eviction) { return eviction.IsOver() || isListed(eviction.Node()); });
  for (auto watcher = fWatchers.begin(); watcher != fWatchers.end();) {
    const std::string name = watcher->first;
    const bool stays =
        keys == fKeys && times == fTimes && std::ranges::count(nodes, watcher->second->Node()) > 0;
    if (stays) watcher->second->Hurry();
    if (!isListed(watcher->second->Node()))
      fEvictions.emplace_back(watcher->second->Node(), watcher->second->Key());
    watcher = stays ? std::next(watcher) : fWatchers.erase(watcher);
    if (std::ranges::count(nodes, name, &NodeSettings::name) > 0) continue;
    const Easy_DelMediaNode_Params params{sizeof params, Text(name)};
    fModule.Dispatch(Easy_RedisDelMediaNode_Role, &params);
  }
  fKeys = keys;
  fTimes = times;
  for (const NodeSettings& node : nodes) {
    if (Find(node.name) != nullptr) continue;
    fWatchers.emplace(node.name, std::make_unique<NodeWatcher>(fModule, fHolders, fPulls, node, keys, times));
  }
}

void Director::DirectViewer(const StableUrl& url, Client client, std::string address, Done done) {
  CheckToken(std::make_shared<Search>(
      Search{url, client, std::move(address), Now() + fTimes.startTimeout, std::move(done)}));
}

void Director::CheckToken(const SearchPointer& search) {
  const auto& [camera, token] = search->url;
  const Easy_CheckToken_Params check{sizeof check, Text(token), Text(camera.serial), camera.channel};
  fModule.Dispatch(Easy_CheckToken_Role, &check, [this, search](const Easy_Outcome& outcome) {
    if (outcome.error != QTSS_NoErr) return fMailbox.Post(std::bind(search->done, Refusal(outcome)));
    const auto& verdict = ResultOf<Easy_CheckToken_Result>(outcome);
    fMailbox.Post([this, search, reason = std::string(View(verdict.reason)), isFull = verdict.full] {
      OnVerdict(search, reason, isFull);
    });
  });
}

// An HLS viewer may be one who is counted already, which only the node's question will show.
void Director::OnVerdict(const SearchPointer& search, const std::string& reason, bool isFull) {
  if (!reason.empty()) return Refuse(search, Refusal(reason));
  if (!isFull || search->client == Client::kHls) return Open(search);
  if (std::exchange(search->hasWaitedForSeat, true)) return search->done(Refusal("too_many_streams"));
  for (const auto& [name, watcher] : fWatchers) watcher->Hurry();
  After(kWaitForSeat, [this, search] { CheckToken(search); });
}

void Director::Refuse(const SearchPointer& search, Direction refusal) {
  if (refusal.status != 401) return search->done(refusal);
  fThrottle.OnFailedAuthentication(search->address, [this, search,
                                                     refusal = std::move(refusal)](int64_t retryAfter) {
    fMailbox.Post(std::bind(
        search->done,
        retryAfter == 0 ? refusal : Direction{429, "too many wrong tokens from this address", retryAfter}));
  });
}

void Director::Open(const SearchPointer& search) {
  const CameraId& camera = search->url.camera;
  const std::string noPush = MediaMtx::WhyNoPush(camera.serial);
  const Easy_OpenCamera_Params params{sizeof params, Text(camera.serial), camera.channel,
                                      Text(MediaMtx::kKind), Text(noPush)};
  fModule.Dispatch(Easy_OpenCamera_Role, &params, [this, search](const Easy_Outcome& outcome) {
    if (outcome.error != QTSS_NoErr) return fMailbox.Post(std::bind(search->done, Refusal(outcome)));
    const auto& opened = ResultOf<Easy_OpenCamera_Result>(outcome);
    fMailbox.Post(
        [this, search, name = std::string(View(opened.node)), isPulled = opened.pulled, isOn = opened.is_on] {
          Confirm(search, name, {search->url.camera, isPulled}, isOn);
        });
  });
}

// The node is asked before each redirect, so that nobody is sent to one that died since its last poll.
void Director::Confirm(const SearchPointer& search, const std::string& name, const Stream& stream,
                       bool isOn) {
  NodeWatcher* watcher = Find(name);
  if (watcher == nullptr)
    return search->done({503, fmt::format("the stream is on \"{}\", which is not among media_nodes", name)});
  watcher->Find(stream, isOn, [=, this](NodeWatcher::Finding finding) {
    fMailbox.Post([=, this] { OnFinding(search, name, stream, finding); });
  });
}

void Director::OnFinding(const SearchPointer& search, const std::string& name, const Stream& stream,
                         NodeWatcher::Finding finding) {
  const NodeWatcher* watcher = Find(name);
  const bool isAlive = watcher != nullptr && finding != NodeWatcher::Finding::kDead;
  if (!isAlive || (!stream.isPulled && finding == NodeWatcher::Finding::kAbsent)) {
    if (Now() < search->deadline) return After(kBetweenLooks, [this, search] { Open(search); });
    return search->done(isAlive ? Direction{504, "the device agreed to push, but its stream did not arrive"}
                                : Direction{503, fmt::format("media node \"{}\" does not answer", name)});
  }
  const NodeSettings& node = watcher->Node();
  if (search->client == Client::kHls && node.hlsUrl.empty())
    return search->done({503, fmt::format("media node \"{}\" has no hls", name)});
  search->done({Direction::kFound, MediaMtx::ViewerUrl(node, stream, search->client, search->url.token)});
}

// Only the camera's own node is sent to it, and any other to that node. When placement names none of
// ours, as while Redis is away, the polls tell which that is.
void Director::DirectNode(const SourceUrl& url, Done done) {
  if (Authenticate(url.node, url.key) == nullptr) return done({401, "this is not the key of a media node"});
  const std::optional<Stream> stream = MediaMtx::StreamAt(url.stream);
  if (!stream || !stream->isPulled) return done({404, "this is not the name of a pulled stream"});
  const CameraId& camera = stream->camera;
  const QTSS_GetAssociatedDarwin_Params params{sizeof params, Text(camera.serial), camera.channel,
                                               Text(MediaMtx::kKind)};
  fModule.Dispatch(Easy_RedisGetAssociatedDarwin_Role, &params, [=, this](const Easy_Outcome& outcome) {
    const std::string placed(
        outcome.error == QTSS_NoErr ? View(ResultOf<QTSS_GetAssociatedDarwin_Result>(outcome).node) : "");
    fMailbox.Post([=, this] {
      const NodeWatcher* owner = Find(Find(placed) != nullptr ? placed : fHolders.Find(stream->camera));
      if (owner == nullptr) return done({503, "no media node is known to carry this camera"});
      if (owner->Node().name == url.node) return SendToCamera(url.node, *stream, done);
      done({Direction::kFound,
            MediaMtx::RtspUrl(owner->Node(), *stream) + '?' + fKeys.RelayQuery(stream->camera)});
    });
  });
}

void Director::SendToCamera(const std::string& name, const Stream& stream, const Done& done) {
  const Easy_Camera_Params params{sizeof params, Text(stream.camera.serial), stream.camera.channel};
  fModule.Dispatch(Easy_GetCameraSource_Role, &params, [=, this](const Easy_Outcome& outcome) {
    if (outcome.error != QTSS_NoErr) return fMailbox.Post(std::bind(done, Refusal(outcome)));
    fMailbox.Post([=, this, source = std::string(View(ResultOf<Easy_CameraSource_Result>(outcome).url))] {
      fPulls.Begin(name, stream.camera, source);
      if (NodeWatcher* watcher = Find(name)) watcher->Expect(stream);
      done({Direction::kFound, source});
    });
  });
}

void Director::AnswerNode(std::string_view query, std::string_view body, Done done) {
  const auto answer = [this, done = std::move(done)](bool isAllowed) {
    fMailbox.Deliver(std::bind(done, Direction{isAllowed ? 200 : 401}));
  };
  NodeWatcher* watcher = Authenticate(QueryValue(query, "node"), QueryValue(query, "key"));
  if (watcher == nullptr) return answer(false);
  const Question question = MediaMtx::ReadQuestion(body);
  if (question.action == Question::kControl) return answer(IsSecret(question.bearer, watcher->Key()));
  if (question.action == Question::kOther || !question.stream) return answer(false);
  if (question.action == Question::kPublish) return CheckPush(watcher->Node(), question, answer);
  if (!question.stream->isPulled) return watcher->GetUsher().Admit(question, answer);
  AdmitToPull(watcher->Node().name, question, answer);
}

// A node may still have a camera that the catalogue has lost, and its opening hours with it.
void Director::AdmitToPull(const std::string& name, const Question& question,
                           const std::function<void(bool)>& done) {
  const CameraId& camera = question.stream->camera;
  const Easy_Camera_Params params{sizeof params, Text(camera.serial), camera.channel};
  fModule.Dispatch(Easy_GetCameraSource_Role, &params, [=, this](const Easy_Outcome& outcome) {
    if (outcome.error == QTSS_ValueNotFound) return done(false);
    fMailbox.Post([=, this] {
      NodeWatcher* watcher = Find(name);
      watcher != nullptr ? watcher->GetUsher().Admit(question, done) : done(false);
    });
  });
}

void Director::CheckPush(const NodeSettings& node, const Question& question,
                         std::function<void(bool)> done) const {
  const std::optional<IpAddress> address = IpAddress::Parse(question.address);
  if (!address || question.stream->isPulled) return done(false);
  const CameraId& camera = question.stream->camera;
  const std::string from = address->ToString();
  const Easy_Push_Params push{sizeof push, Text(camera.serial),  camera.channel,
                              Text(from),  Text(node.rtsp.host), node.rtsp.port};
  fModule.Dispatch(Easy_CheckPush_Role, &push, [done = std::move(done)](const Easy_Outcome& outcome) {
    done(outcome.error == QTSS_NoErr);
  });
}

NodeWatcher* Director::Find(std::string_view name) const {
  const auto found = fWatchers.find(name);
  return found != fWatchers.end() ? found->second.get() : nullptr;
}

NodeWatcher* Director::Authenticate(std::string_view name, std::string_view key) {
  NodeWatcher* watcher = Find(name);
  if (watcher == nullptr || IsSecret(key, watcher->Key())) return watcher;
  if (fComplaints.IsDue()) {
    Log(LogLevel::kWarning,
        "media node {} asked with a wrong key; give every server the same video.node_secret, and the node a "
        "new file from node-config",
        name);
  }
  return nullptr;
}

void Director::After(Milliseconds pause, std::function<void()> work) {
  fDelayed.emplace(Now() + pause, std::move(work));
  fTimer.Wake();
}

TimePoint Director::RunDelayed() {
  for (const TimePoint now = Now(); !fDelayed.empty() && fDelayed.begin()->first <= now;)
    fDelayed.extract(fDelayed.begin()).mapped()();
  return fDelayed.empty() ? TimePoint::max() : fDelayed.begin()->first;
}

}  // namespace easy::stub
