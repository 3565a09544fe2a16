#include "module/roles/viewing/Revocations.h"

namespace easy {
namespace {

constexpr size_t kMaxRevocations = 20'000;
constexpr Milliseconds kWithoutTracking{1000};
// Catches the word of a node whose clock is behind.
constexpr Milliseconds kBetweenFullReads{60'000};

}  // namespace

Revocations::Revocations(Services& services)
    : fServices(services),
      fKey(services.keys.Revoked()),
      fSwitches(services, fKey, "revoked", Switches::kForgottenAfterLife),
      fRefresher(services.thread, *this),
      fTicker(services.thread, [this] { return Tick(); }) {
  services.router.Observe(*this);
  fRefresher.Wake();
  fTicker.Wake();
}

void Revocations::WhenLoaded(TimePoint deadline, std::function<void()> done) {
  if (fIsLoaded) return done();
  fRefresher.WhenFresh(deadline, [done = std::move(done)](const Status&) { done(); });
}

// Reading first brings in the latest word of any node, which this one must outrank.
void Revocations::Set(std::string_view viewer, bool isRevoked, TimePoint deadline, StatusCallback done) {
  fDoubtsRecent = true;
  fRefresher.WhenFresh(deadline, [=, this, done = std::move(done)](const Status&) {
    if (isRevoked && fSwitches.Count() >= kMaxRevocations && !fSwitches.Knows(viewer)) {
      return done({Status::kTooLarge,
                   "20000 viewers have been revoked in 30 days, which is the limit; to shut out all who hold "
                   "a token, change viewing.token_key"});
    }
    if (isRevoked || fSwitches.Knows(viewer)) fSwitches.Set(viewer, isRevoked);
    fDoubtsRecent = true;
    fRefresher.WhenFresh(deadline, [done](const Status& status) { done(Switches::AfterSet(status)); });
  });
}

void Revocations::OnKeyChanged(std::string_view key) {
  if (key == fKey) DoubtRecent();
}

void Revocations::OnForgotten() {
  fDoubtsAll = true;
  fRefresher.Wake();
}

void Revocations::Read(StatusCallback done) {
  const TimePoint deadline = fServices.Deadline();
  const StatusCallback finish = [this, done = std::move(done)](const Status& status) {
    fDoubtsAll = fDoubtsAll || !status.Ok();
    fIsLoaded = true;
    done(status);
  };
  fDoubtsRecent = false;
  if (!std::exchange(fDoubtsAll, false)) return fSwitches.MergeRecent(deadline, finish);
  fReadAllAt = Now();
  fSwitches.Merge(deadline, finish);
}

void Revocations::DoubtRecent() {
  fDoubtsRecent = true;
  fRefresher.Wake();
}

TimePoint Revocations::Tick() {
  if (Now() >= fReadAllAt + kBetweenFullReads) OnForgotten();
  if (!fServices.router.IsTracking()) DoubtRecent();
  return Now() + kWithoutTracking;
}

}  // namespace easy
