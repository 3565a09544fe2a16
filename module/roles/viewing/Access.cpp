#include "module/roles/viewing/Access.h"

#include <fmt/core.h>

#include "EasyViews.h"
#include "module/core/Cameras.h"
#include "module/roles/viewing/Token.h"
#include "os/Url.h"

namespace easy {
namespace {

// The clock of whoever made a token may be this far ahead of ours.
constexpr int64_t kSkewMs = 60'000;
// A longer life ends on a whole second, as JWT libraries expect.
constexpr Milliseconds kExactLife{60'000};

}  // namespace

Access::Access(Services& services, NodeTable& nodes)
    : fServices(services),
      fNodes(nodes),
      fCameras(services.settings.cameras),
      fRevocations(services),
      fAudience(services) {}

void Access::WhenReady(TimePoint deadline, std::function<void()> done) {
  fRevocations.WhenLoaded(deadline, [this, deadline, done = std::move(done)] {
    fNodes.WhenFresh(deadline, [done](const Status&) { done(); });
  });
}

Result<Access::Pass> Access::Issue(std::string_view viewer, std::string_view serial, int64_t channel,
                                   Milliseconds life) const {
  if (fRevocations.Has(viewer)) {
    return Status(Status::kInvalid,
                  fmt::format("viewer \"{}\" is revoked; RevokeViewer with lift lets them in again", viewer));
  }
  if (Status compared = CompareKeys(); !compared.Ok()) return compared;
  const Identity& self = fServices.identity;
  int64_t expiresAtMs = WallMilliseconds() + std::min(life, kLongestTokenLife).count();
  if (life >= kExactLife) expiresAtMs -= expiresAtMs % 1000;
  const Result<std::string> token =
      SignToken({std::string(viewer), std::string(serial), channel, expiresAtMs}, self.tokenKey);
  if (!token.Ok()) return token.GetStatus();
  const std::string path = fmt::format("/{}/{}", UrlEncode(serial), channel);
  return Pass{*token, fmt::format("{}{}?token={}", self.rtspUrl, path, *token),
              fmt::format("{}{}/index.m3u8?token={}", self.hlsUrl, path, *token), expiresAtMs};
}

Access::Verdict Access::Check(const Easy_CheckToken_Params& check) {
  if (check.token.size == 0) return {.reason = "missing"};
  const std::optional<TokenClaims> claims = ReadToken(View(check.token), fServices.identity.tokenKey);
  if (!claims) return {.reason = "invalid"};
  const std::string& viewer = claims->viewer;
  const int64_t now = WallMilliseconds();
  if (claims->serial != View(check.serial) || claims->channel != check.channel)
    return {viewer, "other_camera"};
  if (now >= claims->expiresAtMs && !check.playing) return {viewer, "expired"};
  if (claims->notBeforeMs > now + kSkewMs) return {viewer, "not_yet_valid"};
  // Or it could outlive a revocation.
  if (claims->expiresAtMs > now + kLongestTokenLife.count() + kSkewMs) return {viewer, "lives_too_long"};
  if (fRevocations.Has(viewer)) return {viewer, "revoked"};
  if (!GetCameras()->IsOpen(claims->serial, claims->channel)) return {viewer, "closed"};
  const Audience::Seats seats = fAudience.Admit(viewer, check);
  return {viewer, seats.isAdmitted ? "" : "too_many_streams", seats};
}

std::shared_ptr<const Cameras> Access::GetCameras() const {
  const OSMutexLocker locker(fMutex);
  return fCameras;
}

void Access::Reconfigure() {
  fAudience.SetCap(fServices.settings.maxStreams);
  std::shared_ptr<const Cameras> cameras = fServices.settings.cameras;
  const OSMutexLocker locker(fMutex);
  fCameras.swap(cameras);
}

Status Access::CompareKeys() const {
  for (const Node* peer : fNodes.ControlNodes()) {
    const NodeAddress& address = *peer->address;
    if (peer->keyPrint.empty() || peer->keyPrint == fServices.identity.keyPrint ||
        address.name == fServices.identity.node) {
      continue;
    }
    return {Status::kFailed,
            fmt::format("the node at {}:{} has another token key, and would refuse this one's tokens; set "
                        "viewing.token_key to the same value on every node",
                        address.ip, address.httpPort)};
  }
  return {};
}

}  // namespace easy
