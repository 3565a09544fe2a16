#include "streaming_stub/video/NodeWatcher.h"

#include "EasyViews.h"

namespace easy::stub {
namespace {

// Between polls while a stream is starting or the node is down, and the least between hurried ones.
constexpr Milliseconds kQuickPoll{200};

}  // namespace

NodeWatcher::NodeWatcher(const Module& module, Holders& holders, Pulls& pulls, NodeSettings node,
                         const NodeKeys& keys, const VideoTimes& times)
    : fModule(module),
      fNode(std::move(node)),
      fKey(keys.KeyOf(fNode.name)),
      fTimes(times),
      fUsher(module, keys, fNode.name),
      fServer(fNode, fKey),
      fStreams(module, holders, fNode.name, times),
      fSources(module, pulls, fNode.name, times.startTimeout),
      fThread(StartQuietThread("easy-poll", [this] { Run(); })) {}

NodeWatcher::~NodeWatcher() {
  {
    const std::lock_guard lock(fMutex);
    fInbox.isStopping = true;
  }
  fServer.Abort();
  fWoken.notify_one();
  fThread.join();
}

void NodeWatcher::Find(const Stream& stream, bool isOn, Found done) {
  const std::lock_guard lock(fMutex);
  Wanted& wanted = fInbox.wanted[stream];
  wanted.isOn = isOn;
  wanted.askers.push_back(std::move(done));
  fWoken.notify_one();
}

void NodeWatcher::Expect(const Stream& stream) {
  const std::lock_guard lock(fMutex);
  fInbox.expected.push_back(stream);
  fWoken.notify_one();
}

void NodeWatcher::Hurry() {
  const std::lock_guard lock(fMutex);
  fInbox.isHurried = true;
  fWoken.notify_one();
}

void NodeWatcher::Run() {
  for (bool isStopping = false; !isStopping;) {
    const Inbox work = AwaitWork();
    isStopping = work.isStopping;
    for (const Stream& stream : work.expected) fStreams.Expect(stream);
    if (work.isHurried) fNextRegularPoll = std::min(fNextRegularPoll, fPolledAt + kQuickPoll);
    for (const auto& [stream, wanted] : work.wanted) {
      // Only a poll revives a node, or viewers would wait out a silent one in turn.
      const bool isDead = isStopping || (fHealth && !fHealth->Ok());
      const Finding finding = isDead ? Finding::kDead : Look(stream, wanted.isOn);
      for (const Found& asker : wanted.askers) asker(finding);
    }
    const bool isRegular = Now() >= fNextRegularPoll;
    if (!isStopping && (isRegular || (fStreams.IsExpecting() && Now() >= fPolledAt + kQuickPoll)))
      Poll(isRegular);
  }
}

NodeWatcher::Inbox NodeWatcher::AwaitWork() {
  const TimePoint until =
      fStreams.IsExpecting() ? std::min(fNextRegularPoll, fPolledAt + kQuickPoll) : fNextRegularPoll;
  std::unique_lock lock(fMutex);
  fWoken.wait_until(lock, until, [this] {
    return fInbox.isStopping || fInbox.isHurried || !fInbox.wanted.empty() || !fInbox.expected.empty();
  });
  return std::exchange(fInbox, {.isStopping = fInbox.isStopping});
}

NodeWatcher::Finding NodeWatcher::Look(const Stream& stream, bool isOn) {
  const Result<bool> isLive = fServer.Has(stream);
  if (!isLive.Ok()) {
    NoteHealth(isLive.GetStatus());
    return Finding::kDead;
  }
  if (*isLive != fStreams.Knows(stream)) {
    Poll(false);
  } else if (isOn && !*isLive) {
    fStreams.EndUnknown(stream);
  }
  if (!*isLive && !stream.isPulled && !isOn) fStreams.Expect(stream);
  fStreams.KeepOn(stream);
  return *isLive ? Finding::kLive : Finding::kAbsent;
}

// The load is reported after the streams that it counts, which ends their reservations.
void NodeWatcher::Poll(bool isRegular) {
  const Result<std::vector<LiveStream>> streams = fServer.Streams();
  NoteHealth(streams.GetStatus());
  if (streams.Ok()) fStreams.OnPoll(*streams, isRegular);
  if (streams.Ok() && isRegular) {
    const Easy_MediaNode_Params report{sizeof report,  Text(fNode.name), Text(fNode.rtsp.host),
                                       fNode.api.port, fNode.rtsp.port,  std::ssize(*streams),
                                       fNode.weight,   fNode.capacity,   Text(MediaMtx::kKind)};
    fModule.Dispatch(Easy_RedisSetMediaNode_Role, &report);
    fSources.Review(fServer, *streams);
    fUsher.Review(fServer);
  }
  fPolledAt = Now();
  if (isRegular)
    fNextRegularPoll =
        fPolledAt + (streams.Ok() ? fTimes.pollInterval : std::min(kQuickPoll, fTimes.pollInterval));
}

// A death is reported once, so that a server which alone cannot reach a node does not fight the others.
void NodeWatcher::NoteHealth(const Status& status) {
  if (fHealth && fHealth->Ok() == status.Ok()) return;
  if (const std::lock_guard lock(fMutex); fInbox.isStopping) return;
  fHealth = status;
  if (status.Ok()) return Log(LogLevel::kInfo, "media node {} is up", fNode.name);
  Log(LogLevel::kWarning, "media node {} at {} is down: {}", fNode.name, fNode.api.ToString(),
      status.Message());
  fStreams.OnNodeLost();
  fUsher.ReleaseAll();
  const Easy_DelMediaNode_Params params{sizeof params, Text(fNode.name)};
  fModule.Dispatch(Easy_RedisDelMediaNode_Role, &params);
}

}  // namespace easy::stub
