#include "module/roles/events/EventLog.h"

#include "LuaScripts.h"

namespace easy {
namespace {

constexpr size_t kEntryBytes = 4096;
// In Redis, and also here while Redis is away. That is 40 MB at most.
constexpr int64_t kMaxEntries = 10'000;
constexpr Milliseconds kLife = std::chrono::days(7);
constexpr size_t kEntriesAtOnce = 64;
constexpr Milliseconds kFlushInterval{10};
constexpr Milliseconds kPauseAfterFailure{200};

}  // namespace

Args EventLog::ScriptHead(const Keys& keys, std::string_view otherKey) {
  return Args::Of(2, keys.Events(), otherKey, kMaxEntries, kLife.count());
}

EventLog::EventLog(Services& services)
    : fServices(services),
      fScript({lua::events, lua::add_events}),
      fFlusher(services.thread, [this] { return Flush(); }) {}

void EventLog::Tell(const Event& event) {
  const bool isFull = std::ssize(fEntries) >= kMaxEntries;
  if (std::exchange(fHasDropped, isFull) && isFull) return;
  if (fOpen.Size() == 0) fFlusher.Wake();
  fOpen.Add(isFull ? Event{Event::kEventsLost} : event, WallMilliseconds());
  if (fOpen.Size() >= kEntryBytes) Seal();
}

void EventLog::Seal() { fEntries.push_back(fOpen.Take()); }

TimePoint EventLog::Flush() {
  if (fIsClosed) return TimePoint::max();
  if (Now() < fNextFlush) return fNextFlush;
  if (fFlushing == 0) {
    if (fOpen.Size() > 0) Seal();
    if (fEntries.empty()) return TimePoint::max();
    fFlushing = std::min(fEntries.size(), kEntriesAtOnce);
    ++fFlushes;
  }
  const Keys& keys = fServices.keys;
  Args args = ScriptHead(keys, keys.LastEventFlush(fServices.identity.writer));
  args.Add(fFlushes);
  for (size_t index = 0; index < fFlushing; ++index) args.Add(fEntries[index]);
  fServices.router.Send(fScript, keys.Events(), std::move(args), fServices.Deadline(),
                        [this](const Result<Reply>& result) { OnFlushed(result.GetStatus()); });
  return fNextFlush = TimePoint::max();
}

void EventLog::OnFlushed(const Status& status) {
  fHasFailed = !status.Ok();
  for (; status.Ok() && fFlushing > 0; --fFlushing) fEntries.pop_front();
  const bool isBehind = fEntries.size() >= kEntriesAtOnce;
  fNextFlush = Now() + (fHasFailed ? kPauseAfterFailure : isBehind ? Milliseconds(0) : kFlushInterval);
  fFlusher.Wake();
}

}  // namespace easy
