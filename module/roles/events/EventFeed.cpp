#include "module/roles/events/EventFeed.h"

namespace easy {
namespace {

// Each holds one of pool.max_pending, and reads the log at every change.
constexpr size_t kMostWaiting = 256;
constexpr Milliseconds kPoll{250};

}  // namespace

EventFeed::EventFeed(Services& services)
    : fServices(services), fKey(services.keys.Events()), fWaker(services.thread, [this] { return Wake(); }) {
  services.router.Observe(*this);
}

TimePoint EventFeed::Allow(Milliseconds wait) const {
  return Now() + (fWaiting.size() < kMostWaiting ? wait : std::min(wait, kPoll));
}

bool EventFeed::Await(int64_t version, TimePoint until, std::function<void()> wake) {
  const TimePoint now = Now();
  if (fIsClosed || now >= until) return false;
  if (!fServices.router.IsTracking()) until = std::min(until, now + kPoll);
  fWaiting.emplace(version == fVersion ? until : now, std::move(wake));
  fWaker.Wake();
  return true;
}

void EventFeed::Close() {
  fIsClosed = true;
  OnForgotten();
}

void EventFeed::OnKeyChanged(std::string_view key) {
  if (key == fKey) OnForgotten();
}

void EventFeed::OnForgotten() {
  ++fVersion;
  fHasNews = !fWaiting.empty();
  if (fHasNews) fWaker.Wake();
}

TimePoint EventFeed::Wake() {
  const TimePoint due = std::exchange(fHasNews, false) ? TimePoint::max() : Now();
  while (!fWaiting.empty() && fWaiting.begin()->first <= due) fWaiting.extract(fWaiting.begin()).mapped()();
  return fWaiting.empty() ? TimePoint::max() : fWaiting.begin()->first;
}

}  // namespace easy
