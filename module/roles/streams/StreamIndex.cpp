#include "module/roles/streams/StreamIndex.h"

#include "LuaScripts.h"
#include "module/roles/NameRange.h"

namespace easy {
namespace {

constexpr size_t kReportsAtOnce = 128;
constexpr Milliseconds kFlushInterval{250};

}  // namespace

StreamIndex::StreamIndex(Services& services)
    : fServices(services),
      fNamesKey(services.keys.StreamIndex("Names")),
      fKeys(Args::Of(3, fNamesKey, services.keys.StreamIndex("Expiries"),
                     services.keys.StreamIndex("Viewers"))),
      fWriting({lua::clock, lua::index_streams}),
      fListing({lua::clock, lua::list_streams}),
      fFlusher(services.thread, [this] { return Flush(); }) {}

void StreamIndex::NoteLive(std::string_view key, std::string_view node, int64_t viewers) {
  Note(key, node, viewers, true);
}

void StreamIndex::NoteEnded(std::string_view key, std::string_view node) { Note(key, node, 0, false); }

void StreamIndex::Note(std::string_view key, std::string_view node, int64_t viewers, bool isLive) {
  if (fUnsent.empty()) fFlusher.Wake();
  fUnsent.insert_or_assign(std::string(fServices.keys.NameIn(key, Keys::kLive)),
                           Report{std::string(node), viewers, Now() + fServices.settings.streamTtl, isLive});
}

void StreamIndex::List(std::string_view prefix, std::string_view cursor, int64_t count, TimePoint deadline,
                       ReplyCallback done) {
  fServices.router.Send(fListing, fNamesKey, Args::Of(fKeys, NameRange(prefix, cursor), count), deadline,
                        std::move(done));
}

TimePoint StreamIndex::Flush() {
  const TimePoint now = Now();
  if (now < fNextFlush) return fNextFlush;
  Args args = fKeys;
  Reports sent;
  while (!fUnsent.empty() && sent.size() < kReportsAtOnce) {
    auto entry = fUnsent.extract(fUnsent.begin());
    const Report& report = entry.mapped();
    if (report.until <= now) continue;
    args.Add(entry.key(), report.node, report.viewers,
             report.isLive ? MillisecondsUntil(report.until, now) : 0);
    sent.insert(std::move(entry));
  }
  if (sent.empty()) return TimePoint::max();
  fServices.router.Send(fWriting, fNamesKey, std::move(args), now + fServices.settings.redis.timeout,
                        [this, sent = std::move(sent)](const Result<Reply>& reply) {
                          // A later report of the same stream stays.
                          if (!reply.Ok()) fUnsent.insert(sent.begin(), sent.end());
                          const bool isBehind = reply.Ok() && sent.size() == kReportsAtOnce;
                          fNextFlush = isBehind ? Now() : Now() + kFlushInterval;
                          fFlusher.Wake();
                        });
  return fNextFlush = TimePoint::max();
}

}  // namespace easy
