#include "streaming_stub/video/StreamReporter.h"

#include "EasyViews.h"
#include "os/Text.h"

namespace easy::stub {
namespace {

// A node with more streams has each reported in every second or third poll.
constexpr size_t kReportsAPoll = 1000;

}  // namespace

bool Holders::Claim(const CameraId& camera, const std::string& node) {
  const OSMutexLocker locker(fMutex);
  return fNodes.try_emplace(camera, node).first->second == node;
}

void Holders::Release(const CameraId& camera, const std::string& node) {
  const OSMutexLocker locker(fMutex);
  if (const auto held = fNodes.find(camera); held != fNodes.end() && held->second == node) fNodes.erase(held);
}

std::string Holders::Find(const CameraId& camera) {
  const OSMutexLocker locker(fMutex);
  const auto held = fNodes.find(camera);
  return held != fNodes.end() ? held->second : "";
}

StreamReporter::StreamReporter(const Module& module, Holders& holders, std::string node,
                               const VideoTimes& times)
    : fModule(module), fHolders(holders), fNode(std::move(node)), fTimes(times) {}

void StreamReporter::OnPoll(const std::vector<LiveStream>& streams, bool isRegular) {
  ++fPolls;
  fRegularPolls += isRegular ? 1 : 0;
  size_t turn = fRegularPolls;
  for (const LiveStream& live : streams) {
    Known& known = fKnown[live.stream];
    if (known.publisher != live.publisher) known = {.publisher = live.publisher};
    known.poll = fPolls;
    Report(live, known, isRegular && ++turn % (1 + streams.size() / kReportsAPoll) == 0);
    StopIfIdle(live, known);
  }
  std::erase_if(fKnown, [this](const auto& entry) {
    const auto& [stream, known] = entry;
    if (known.poll == fPolls) return false;
    if (!known.reportedAs.empty()) End(stream, known.reportedAs);
    fHolders.Release(stream.camera, fNode);
    return true;
  });
  SettleStarts();
}

void StreamReporter::OnNodeLost() {
  for (const auto& [stream, known] : fKnown) fHolders.Release(stream.camera, fNode);
  fExpected.clear();
}

void StreamReporter::KeepOn(const Stream& stream) {
  if (const auto known = fKnown.find(stream); known != fKnown.end()) known->second.wantedAt = Now();
}

void StreamReporter::EndUnknown(const Stream& stream) const { End(stream, ""); }

// The poll is the truth, so a publisher that Redis takes to have ended comes back under a new name.
void StreamReporter::Report(const LiveStream& live, Known& known, bool isDue) {
  const CameraId& camera = live.stream.camera;
  if ((!isDue && !known.reportedAs.empty()) || !fHolders.Claim(camera, fNode)) return;
  const int64_t elapsed = std::chrono::ceil<Milliseconds>(Now() - known.reportedAt).count();
  const int64_t bytes =
      known.reportedAs.empty() ? 0 : std::clamp<int64_t>(live.bytes - known.bytes, 0, INT32_MAX);
  if (known.reportedAs.empty()) known.reportedAs = known.publisher + '.';
  if (known.isSuperseded->exchange(false)) known.reportedAs = known.publisher + '.' + RandomHex(4);
  known.bytes = live.bytes;
  known.reportedAt = Now();
  const int64_t bitrate = std::min(8000 * bytes / std::max<int64_t>(elapsed, 1), int64_t{1} << 40);
  const Easy_StreamInfo_Params params{sizeof params, Text(camera.serial),    camera.channel, Text(fNode),
                                      true,          Text(known.reportedAs), bitrate,        live.readers};
  fModule.Dispatch(Easy_RedisUpdateStreamInfo_Role, &params,
                   [flag = known.isSuperseded](const Easy_Outcome& outcome) {
                     if (outcome.error == Easy_Superseded) *flag = true;
                   });
}

// A device that goes on regardless is told again after as long.
void StreamReporter::StopIfIdle(const LiveStream& live, Known& known) const {
  const bool isWanted = live.stream.isPulled || live.readers > 0;
  if (!isWanted && Now() < known.wantedAt + fTimes.linger) return;
  known.wantedAt = Now();
  if (isWanted) return;
  const Easy_DeviceStream_Params params{sizeof params, Text(live.stream.camera.serial),
                                        live.stream.camera.channel};
  fModule.Dispatch(Easy_StopDeviceStream_Role, &params);
}

void StreamReporter::End(const Stream& stream, std::string_view publisher) const {
  const Easy_StreamInfo_Params params{
      sizeof params, Text(stream.camera.serial), stream.camera.channel, Text(fNode), false, Text(publisher)};
  fModule.Dispatch(Easy_RedisUpdateStreamInfo_Role, &params);
}

void StreamReporter::SettleStarts() {
  std::erase_if(fExpected, [this](const auto& entry) {
    const auto& [stream, since] = entry;
    const auto waited = std::chrono::ceil<Milliseconds>(Now() - since);
    if (!Knows(stream) && waited < fTimes.startTimeout) return false;
    // The camera works if another node has it.
    if (!Knows(stream) && !fHolders.Find(stream.camera).empty()) return true;
    const Easy_CameraStart_Params params{sizeof params, Text(stream.camera.serial), stream.camera.channel,
                                         Knows(stream), waited.count()};
    fModule.Dispatch(Easy_ReportCameraStart_Role, &params);
    return true;
  });
}

}  // namespace easy::stub
