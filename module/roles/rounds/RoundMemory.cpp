#include "module/roles/rounds/RoundMemory.h"

namespace easy {
namespace {

// Bounds the harm of a step of Redis's clock, and how far that clock drifts from ours.
constexpr Milliseconds kLongestTrusted{10'000};
constexpr Milliseconds kDrift{10};

}  // namespace

std::optional<Verdict> RoundMemory::Judge(Rank rank, std::string_view account, TimePoint now) {
  const OSMutexLocker locker(fMutex);
  if (now >= fValidUntil) return std::nullopt;
  if (rank == kDenied) return Verdict::kDenied;
  if (now < fShutUntil) return Verdict::kNotOpen;
  return fToOthers[rank] && !fWinners.contains(Hash(account)) ? fToOthers[rank] : std::nullopt;
}

void RoundMemory::AddWinners(WinEntry entry) {
  const OSMutexLocker locker(fMutex);
  while (entry.Next()) fWinners.insert(Hash(entry.account));
}

// Only the keeper's word makes a close final: until then Redis's clock could step back.
void RoundMemory::Trust(const RoundState& state, bool holdsWinners) {
  const OSMutexLocker locker(fMutex);
  fValidUntil = state.askedAt + kLongestTrusted;
  if (state.stage < RoundState::kClosed)
    fValidUntil = std::min(fValidUntil, state.When(state.closesAt) - kDrift);
  fShutUntil = state.stage == RoundState::kRetired ? TimePoint::max()
               : state.stage < RoundState::kOpen   ? state.When(state.opensAt) - kDrift
                                                   : TimePoint();
  for (const Rank pool : {kOrdinary, kAllowed}) {
    fToOthers[pool].reset();
    if (!holdsWinners) continue;
    if (state.stage == RoundState::kClosed) fToOthers[pool] = Verdict::kNotOpen;
    if (state.StageByClock() == RoundState::kOpen && state.Left(pool) == 0)
      fToOthers[pool] = Verdict::kSoldOut;
  }
}

void RoundMemory::DoubtState() {
  const OSMutexLocker locker(fMutex);
  fValidUntil = {};
}

void RoundMemory::DoubtWinners() {
  const OSMutexLocker locker(fMutex);
  fToOthers = {};
}

void RoundMemory::Forget() {
  const OSMutexLocker locker(fMutex);
  fValidUntil = {};
  fWinners = {};
}

}  // namespace easy
