#include "streaming_stub/video/Usher.h"

#include "EasyViews.h"
#include "os/Secret.h"

namespace easy::stub {
namespace {

// From announcing a push until beginning it. Nobody may keep a permission for later.
constexpr Milliseconds kLongestAnnouncement{10'000};

}  // namespace

Usher::Usher(const Module& module, NodeKeys keys, std::string node)
    : fModule(module), fKeys(std::move(keys)), fNode(std::move(node)) {}

// HLS has no connection that lasts, so one token at one address is one playback.
void Usher::Admit(const Question& question, std::function<void(bool)> done) {
  const CameraId& camera = question.stream->camera;
  const bool isRtsp = question.action == Question::kWatchRtsp;
  if (isRtsp && fKeys.IsRelay(camera, question.query)) return done(true);
  const std::string& token = question.token;
  const std::string starter = DeriveSecret(question.address, token);
  const std::string view = isRtsp && !question.connection.empty() ? question.connection : starter;
  if (isRtsp) ReleaseEarlierAttempt(starter, view);
  const Easy_CheckToken_Params check{
      sizeof check, Text(token), Text(camera.serial),    camera.channel,
      Text(view),   false,       Text(question.address), Text(isRtsp ? "rtsp" : "hls"),
      Text(fNode)};
  fModule.Dispatch(
      Easy_CheckToken_Role, &check, [=, seats = fSeats, done = std::move(done)](const Easy_Outcome& outcome) {
        if (outcome.error != QTSS_NoErr) return done(false);
        const auto& verdict = ResultOf<Easy_CheckToken_Result>(outcome);
        if (verdict.allowed && isRtsp) {
          const OSMutexLocker locker(seats->mutex);
          if (seats->byConnection.try_emplace(view, Seat{std::string(View(verdict.viewer)), starter, Now()})
                  .second)
            seats->starting[starter] = view;
        }
        done(verdict.allowed);
      });
}

void Usher::Review(MediaMtx& server) {
  const TimePoint began = Now();
  const Result<std::vector<Player>> players = server.Players();
  if (!players.Ok()) return;
  std::map<std::string, Session> earlier = std::exchange(fSessions, {});
  for (const Player& player : *players) {
    Session& session = fSessions[player.session] = earlier[player.session];
    session.hasPlayed = session.hasPlayed || player.isReading;
    if (!fKeys.IsRelay(player.stream.camera, player.query)) Judge(server, player, session);
  }
  const std::vector<std::string> unseen = SeatedBefore(began);
  if (unseen.empty()) return;
  const Result<std::set<std::string>> open = server.Connections();
  for (const std::string& connection : unseen) {
    if (open.Ok() && !open->contains(connection)) Release(connection);
  }
}

void Usher::ReleaseAll() {
  for (const std::string& connection : SeatedBefore(TimePoint::max())) Release(connection);
}

std::vector<std::string> Usher::SeatedBefore(TimePoint when) const {
  std::vector<std::string> connections;
  const OSMutexLocker locker(fSeats->mutex);
  for (const auto& [connection, seat] : fSeats->byConnection) {
    if (seat.since < when) connections.push_back(connection);
  }
  return connections;
}

// A player may connect anew on its way to playing, and must not find its own seat taken. If it is a
// second player after all, the next poll counts both.
void Usher::ReleaseEarlierAttempt(const std::string& starter, const std::string& connection) {
  std::string earlier;
  {
    const OSMutexLocker locker(fSeats->mutex);
    const auto found = fSeats->starting.find(starter);
    if (found == fSeats->starting.end() || found->second == connection) return;
    earlier = found->second;
  }
  Release(earlier);
}

// A module that cannot judge, as when it is stopping, costs nobody their video.
void Usher::Judge(MediaMtx& server, const Player& player, const Session& session) {
  const CameraId& camera = player.stream.camera;
  const std::string& token = player.token;
  const Easy_CheckToken_Params check{
      sizeof check,      Text(token),          Text(camera.serial), camera.channel, Text(player.connection),
      session.hasPlayed, Text(player.address), Text("rtsp"),        Text(fNode)};
  std::string viewer;
  std::string reason;
  fModule.Call(Easy_CheckToken_Role, &check, [&](const Easy_Outcome& outcome) {
    if (outcome.error != QTSS_NoErr) return;
    viewer = View(ResultOf<Easy_CheckToken_Result>(outcome).viewer);
    reason = View(ResultOf<Easy_CheckToken_Result>(outcome).reason);
  });
  if (!viewer.empty()) {
    const OSMutexLocker locker(fSeats->mutex);
    Seat& seat = fSeats->byConnection[player.connection];
    if (session.hasPlayed) fSeats->starting.erase(std::exchange(seat.starter, ""));
    seat.viewer = viewer;
    seat.since = Now();
  }
  const bool mayBeDevice = viewer.empty() && !player.stream.isPulled && !session.hasPlayed;
  if (reason.empty() || (mayBeDevice && Now() < session.firstSeen + kLongestAnnouncement)) return;
  Log(LogLevel::kInfo, "kicking \"{}\" from {}/{} on media node {}: {}", viewer, camera.serial,
      camera.channel, fNode, reason);
  server.Kick(player.session);
}

void Usher::Release(const std::string& connection) {
  std::string viewer;
  {
    const OSMutexLocker locker(fSeats->mutex);
    const auto seat = fSeats->byConnection.extract(connection);
    if (!seat) return;
    viewer = seat.mapped().viewer;
    fSeats->starting.erase(seat.mapped().starter);
  }
  const Easy_EndView_Params params{sizeof params, Text(viewer), Text(connection)};
  fModule.Dispatch(Easy_EndView_Role, &params);
}

}  // namespace easy::stub
