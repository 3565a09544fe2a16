#include "module/roles/rounds/RoundKeeper.h"

#include <fmt/core.h>

namespace easy {
namespace {

constexpr std::string_view kLockName = "easyredis-rounds";
constexpr TimePoint kNever = TimePoint::max();
constexpr size_t kMaxOpenRequests = 32;
constexpr Milliseconds kPause{10};
constexpr Milliseconds kListPause{100};
constexpr Milliseconds kRetryPause{1000};
// How often everything is read again: for a step of Redis's clock, and while no change would be heard of.
constexpr Milliseconds kDoubtInterval{60'000};
constexpr Milliseconds kUntrackedDoubtInterval{2000};

Milliseconds PauseAfter(const Status& status, Milliseconds usual) {
  return status.Ok() ? usual : kRetryPause;
}

}  // namespace

RoundKeeper::RoundKeeper(Services& services, RoundStore& store, Locks& locks, Archive& archive)
    : fServices(services), fStore(store), fLocks(locks), fArchive(archive), fRunner(services.thread, [this] {
        return Run();
      }) {
  services.router.Observe(*this);
}

void RoundKeeper::Resign() {
  fIsResigning = true;
  fRunner.Wake();
}

void RoundKeeper::OnKeyChanged(std::string_view key) {
  const std::string_view name = fServices.keys.NameIn(key, Keys::kRound);
  if (name.empty()) return;
  if (const auto round = fRounds.find(name.substr(name.find('}') + 1)); round != fRounds.end()) {
    round->second->isStale = true;
  } else if (key == fServices.keys.LiveRounds()) {
    fIsListStale = true;
  } else {
    return;
  }
  fRunner.Wake();
}

void RoundKeeper::OnForgotten() {
  fLastDoubt = Now();
  fIsListStale = true;
  for (const auto& [id, round] : fRounds) round->isStale = true;
  fRunner.Wake();
}

TimePoint RoundKeeper::Run() {
  if (fIsResigning) {
    if (fFence != 0 && !fIsAskingLock) ReleaseLock();
    return kNever;
  }
  const TimePoint now = Now();
  const bool isTracking = fServices.router.IsTracking();
  if (now >= fLastDoubt + (isTracking ? kDoubtInterval : kUntrackedDoubtInterval) &&
      !(isTracking && fRounds.empty()))
    OnForgotten();
  TimePoint next = std::min({now + kUntrackedDoubtInterval, TendList(now), TendLock(now)});
  for (const auto& [id, round] : fRounds)
    next = std::min({next, TendRound(round, now), TendArchive(round, now)});
  return next;
}

TimePoint RoundKeeper::TendList(TimePoint now) {
  if (!fIsListStale || now < fNextList) return fIsListStale ? fNextList : kNever;
  fIsListStale = false;
  fNextList = kNever;
  fStore.ListLive([this](const Result<std::vector<RoundName>>& names) {
    fNextList = Now() + PauseAfter(names.GetStatus(), kListPause);
    fIsListStale = fIsListStale || !names.Ok();
    fRunner.Wake();
    if (!names.Ok()) return;
    auto known = std::exchange(fRounds, {});
    for (const RoundName& name : *names) {
      const RoundPointer& round = known[name.id];
      fRounds[name.id] = round ? round : std::make_shared<Round>(Round{name});
    }
  });
  return kNever;
}

// A holder that cannot reach Redis keeps its fence: a round that a successor has touched refuses it.
TimePoint RoundKeeper::TendLock(TimePoint now) {
  if (fRounds.empty() || fIsAskingLock) return kNever;
  if (now < fNextLock) return fNextLock;
  const Milliseconds ttl = fServices.settings.nodeTtl / 3;
  fIsAskingLock = true;
  fNextLock = now + ttl / 3;
  fLocks.Acquire({kLockName, fServices.identity.node, 0, ttl}, now + fServices.settings.redis.timeout,
                 [this](const Result<Easy_Lock>& lock) {
                   if (lock.Ok()) fFence = lock->acquired ? lock->fence : 0;
                   fIsAskingLock = false;
                   fRunner.Wake();
                 });
  return kNever;
}

void RoundKeeper::ReleaseLock() {
  fIsAskingLock = true;
  fLocks.Release({kLockName, fServices.identity.node, std::exchange(fFence, 0)}, fServices.Deadline(),
                 [this](const Result<Easy_Lock>&) {
                   fIsAskingLock = false;
                   fRunner.Wake();
                 });
}

TimePoint RoundKeeper::TendRound(const RoundPointer& round, TimePoint now) {
  if (now < round->restsUntil) return round->restsUntil;
  if (fOpenRequests == kMaxOpenRequests) return kNever;
  const bool isOver = round->isGone || (round->state && round->state->stage == RoundState::kRetired);
  if (!round->isStale && !isOver) {
    if (fFence == 0) return kNever;
    if (round->state->fence > fFence) {
      // Deposed. Should the lock still name us, only a new hold has a fence that counts.
      if (!fIsAskingLock) ReleaseLock();
      return kNever;
    }
    if (const TimePoint due = NextStep(*round->state); now < due) return due;
  }
  ++fOpenRequests;
  round->restsUntil = kNever;
  const auto take = [this, round](const Result<RoundState>& state) {
    if (state.Ok()) round->state = *state;
    round->isGone = state.GetStatus().GetCode() == Status::kNotFound;
    EndRequest(*round, round->isGone ? Status() : state.GetStatus());
  };
  if (std::exchange(round->isStale, false)) {
    fStore.Read(round->name, take);
  } else if (isOver) {
    fStore.DropFromLive(round->name, [this, round](const Status& dropped) {
      fIsListStale = true;
      EndRequest(*round, dropped);
    });
  } else {
    const int64_t linger = fServices.settings.rounds.linger.count();
    fStore.Advance(round->name, Args::Of("keep", fFence, linger, round->name.series.empty() ? 0 : 1), false,
                   take);
  }
  return kNever;
}

// A new holder first leaves its fence in each round, which shuts the last one out.
TimePoint RoundKeeper::NextStep(const RoundState& state) const {
  if (state.fence < fFence || state.stage == RoundState::kDraft) return {};
  if (state.stage == RoundState::kScheduled) return state.When(state.opensAt);
  if (state.stage < RoundState::kClosed) return state.When(state.closesAt);
  if (state.archivedAt == 0) return kNever;
  return state.When(std::max(state.redeemUntil, state.archivedAt + fServices.settings.rounds.linger.count()));
}

void RoundKeeper::EndRequest(Round& round, const Status& status) {
  --fOpenRequests;
  round.isStale = round.isStale || !status.Ok();
  round.restsUntil = Now() + PauseAfter(status, kPause);
  fRunner.Wake();
}

TimePoint RoundKeeper::TendArchive(const RoundPointer& round, TimePoint now) {
  const std::optional<RoundState>& state = round->state;
  if (!fArchive.Exists() || fIsArchiving || round->isArchivedHere || round->isGone) return kNever;
  if (!state || state->stage != RoundState::kClosed) return kNever;
  if (!state->IsFinal()) {
    const TimePoint final = state->When(state->closedAt) + RoundState::kCountingGrace + kPause;
    if (now < final) return final;
    round->isStale = true;
    return std::max(round->restsUntil, now);
  }
  if (now < round->nextArchiving) return round->nextArchiving;
  fIsArchiving = true;
  fArchive.Take(*state, [this, round](const Status& taken) {
    fIsArchiving = false;
    round->isArchivedHere = taken.Ok();
    round->nextArchiving = Now() + kRetryPause;
    fRunner.Wake();
    if (taken.Ok() || fIsResigning || std::exchange(round->complaint, taken.Message()) == taken.Message())
      return;
    fServices.log(LogLevel::kWarning, fmt::format("the round {} is not archived here yet: {}",
                                                  round->name.name, taken.Message()));
  });
  return kNever;
}

}  // namespace easy
