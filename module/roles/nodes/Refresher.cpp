#include "module/roles/nodes/Refresher.h"

#include <algorithm>

namespace easy {
namespace {

constexpr Milliseconds kPauseAfterFailure{200};

}  // namespace

Refresher::Refresher(EventThread& thread, Source& source)
    : fSource(source), fRunner(thread, [this] { return Run(); }) {}

void Refresher::WhenFresh(TimePoint deadline, StatusCallback done) {
  if (IsFresh()) return done({});
  fWaiting.push_back({fSource.IsStale() ? fRound + 1 : fRound, deadline, std::move(done)});
  fNextDeadline = std::min(fNextDeadline, deadline);
  Wake();
}

TimePoint Refresher::Run() {
  const TimePoint now = Now();
  if (now >= fNextDeadline) {
    Complete({Status::kNotSent, "Redis did not give its list of nodes in time"},
             [now](const Waiting& waiting) { return waiting.deadline <= now; });
  }
  if (fIsReading || (fWaiting.empty() && !fSource.HasChanged())) return fNextDeadline;
  const TimePoint start = fWaiting.empty() ? std::max(fRetryAt, fSource.ReadyAt()) : fSource.ReadyAt();
  if (now < start) return std::min(start, fNextDeadline);
  ++fRound;
  fIsReading = true;
  fSource.Read([this](const Status& status) { OnRead(status); });
  return fNextDeadline;
}

void Refresher::OnRead(const Status& status) {
  fIsReading = false;
  if (!status.Ok()) fRetryAt = Now() + kPauseAfterFailure;
  Complete(status, [this](const Waiting& waiting) { return waiting.round <= fRound; });
  Wake();
}

void Refresher::Complete(const Status& status, const std::function<bool(const Waiting&)>& isDone) {
  fNextDeadline = TimePoint::max();
  for (Waiting& waiting : std::exchange(fWaiting, {})) {
    if (isDone(waiting)) {
      waiting.done(status);
    } else {
      fNextDeadline = std::min(fNextDeadline, waiting.deadline);
      fWaiting.push_back(std::move(waiting));
    }
  }
}

}  // namespace easy
