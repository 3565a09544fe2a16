#include "module/roles/rounds/RoundDesks.h"

namespace easy {
namespace {

constexpr Milliseconds kReportInterval{250};
constexpr Milliseconds kLongestIdle{60'000};

}  // namespace

RoundDesks::RoundDesks(Services& services, RoundStore& store)
    : fServices(services), fStore(store), fTimer(services.thread, [this] { return Tend(); }) {
  services.router.Observe(*this);
}

std::optional<Verdict> RoundDesks::Recall(std::string_view round, std::string_view account) {
  if (!fServices.router.IsTracking()) return std::nullopt;
  const OSMutexLocker locker(fMutex);
  const auto found = fOpen.find(round);
  return found != fOpen.end() ? found->second.desk->Recall(account) : std::nullopt;
}

RoundDesks::Desk RoundDesks::Find(std::string_view round) const {
  const auto found = fOpen.find(round);
  return found != fOpen.end() && !found->second.desk->IsGone() ? found->second.desk : nullptr;
}

void RoundDesks::Open(std::string_view round, TimePoint deadline, DeskCallback done) {
  const auto [opening, isFirst] = fOpening.try_emplace(std::string(round));
  opening->second.push_back({deadline, std::move(done)});
  if (deadline < fNextDeadline) {
    fNextDeadline = deadline;
    fTimer.Wake();
  }
  if (!isFirst) return;
  fStore.Find(round, [this, name = opening->first](const Result<RoundState>& state) {
    if (!state.Ok()) return EndOpening(name, state.GetStatus());
    // A retired round has no lists left.
    const auto desk = std::make_shared<RoundDesk>(fServices, fStore, *state, *this);
    if (state->stage == RoundState::kRetired) return EndOpening(name, desk);
    desk->LoadLists([this, name, desk](const Status& loaded) {
      EndOpening(name, loaded.Ok() ? Result<Desk>(desk) : loaded);
    });
  });
}

void RoundDesks::EndOpening(const std::string& round, const Result<Desk>& desk) {
  if (desk.Ok()) {
    const OSMutexLocker locker(fMutex);
    if (Desk former = std::exchange(fOpen[round], {*desk, Now()}).desk)
      fReplaced.push_back(std::move(former));
  }
  fTimer.Wake();
  const auto opening = fOpening.extract(round);
  for (const Waiter& waiter : opening.mapped()) waiter.done(desk);
}

void RoundDesks::OnKeyChanged(std::string_view key) {
  if (fOpen.empty() || fServices.keys.NameIn(key, Keys::kRound).empty()) return;
  for (const auto& [round, entry] : fOpen) entry.desk->OnKeyChanged(key);
}

void RoundDesks::OnForgotten() {
  for (const auto& [round, entry] : fOpen) entry.desk->OnForgotten();
}

bool RoundDesks::Report() {
  bool isAnyBusy = false;
  for (auto& [round, entry] : fOpen) {
    if (!entry.desk->Report()) continue;
    entry.lastUsed = Now();
    isAnyBusy = true;
  }
  return isAnyBusy;
}

TimePoint RoundDesks::Tend() {
  if (fIsClosed) return TimePoint::max();
  const TimePoint now = Now();
  if (now >= fNextDeadline) fNextDeadline = FailLateWaiters(now);
  if (now >= fNextReport) {
    fNextReport = now + kReportInterval;
    Report();
    std::erase_if(fReplaced, [](const Desk& desk) { return desk.use_count() == 1; });
    const OSMutexLocker locker(fMutex);
    std::erase_if(fOpen, [now](const auto& open) {
      const auto& [desk, lastUsed] = open.second;
      return now > lastUsed + kLongestIdle && desk.use_count() == 1 && !desk->Report();
    });
  }
  return std::min(fNextDeadline, fOpen.empty() ? TimePoint::max() : fNextReport);
}

TimePoint RoundDesks::FailLateWaiters(TimePoint now) {
  TimePoint earliest = TimePoint::max();
  for (auto& [round, waiters] : fOpening) {
    for (Waiter& waiter : std::exchange(waiters, {})) {
      if (waiter.deadline <= now) {
        waiter.done(Status(Status::kNotSent, "Redis did not tell of the round in time; ask again"));
        continue;
      }
      earliest = std::min(earliest, waiter.deadline);
      waiters.push_back(std::move(waiter));
    }
  }
  return earliest;
}

}  // namespace easy
