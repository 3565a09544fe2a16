#include "module/roles/pages/PageCache.h"

#include "LuaScripts.h"

namespace easy {
namespace {

constexpr std::string_view kBuildTimesBoard = "pages";
// How often a reader looks for another's page, when tracking would tell of it and when not.
constexpr Milliseconds kTrackedPoll{1000};
constexpr Milliseconds kUntrackedPoll{50};

enum ReplyPart : size_t { kIsBuilder, kBody, kFreshMs, kLeaseMs, kWidth };

}  // namespace

PageCache::PageCache(Services& services, RateLimiter& limiter, Rankings& rankings)
    : fServices(services),
      fLimiter(limiter),
      fRankings(rankings),
      fGetter(services.router, {lua::clock, lua::get_pages}),
      fEnder(services.router, {lua::clock, lua::end_builds}, nullptr, /*repeatable=*/false),
      fFresh(services, Keys::kPage),
      fAlarmClock(services.thread, [this] { return RingAlarms(); }) {
  fGetter.SetWidth(kWidth);
  services.router.Observe(*this);
}

// A refresh past its limit is an ordinary read.
void PageCache::Get(std::string key, Reader reader) {
  if (!reader.wantsRefresh) {
    const Body body = Recall(key);
    return body ? reader.done(Hit(*body)) : Enqueue(key, std::move(reader));
  }
  std::string pace = fServices.keys.OwnRate("Page:", fServices.keys.NameIn(key, Keys::kPage));
  fLimiter.Take(std::move(pace), {1, fServices.settings.pageRefreshInterval}, fServices.Deadline(),
                [this, key = std::move(key), reader = std::move(reader)](const auto& verdict) mutable {
                  reader.wantsRefresh = verdict.allowed && !verdict.degraded;
                  reader.wantsRefresh ? Enqueue(key, std::move(reader)) : Get(key, std::move(reader));
                });
}

void PageCache::Enqueue(const std::string& key, Reader reader) {
  Queue& queue = fQueues[key];
  queue.waiting.push_back(std::move(reader));
  SetAlarm(key, queue, TimePoint());
}

// An alarm only comes forward. That of a queue which is asking is set when the reply has come.
void PageCache::SetAlarm(const std::string& key, Queue& queue, TimePoint when) {
  if (when >= queue.alarm) return;
  fAlarms.erase({std::exchange(queue.alarm, when), key});
  if (!queue.asking.empty()) return;
  fAlarms.emplace(when, key);
  fAlarmClock.Wake();
}

TimePoint PageCache::RingAlarms() {
  while (!fAlarms.empty() && fAlarms.begin()->first <= Now()) {
    const std::string key = std::move(fAlarms.extract(fAlarms.begin()).value().second);
    Ask(key, fQueues.at(key));
  }
  return fAlarms.empty() ? TimePoint::max() : fAlarms.begin()->first;
}

// The first reader is the one who may build.
void PageCache::Ask(const std::string& key, Queue& queue) {
  queue.alarm = TimePoint::max();
  queue.asking = std::exchange(queue.waiting, {});
  std::stable_partition(queue.asking.begin(), queue.asking.end(), std::mem_fn(&Reader::wantsRefresh));
  const Reader& first = queue.asking.front();
  const std::string lease = fServices.identity.writer + std::to_string(++fLeases);
  const TimePoint askedAt = Now();
  const uint64_t hash = Hash(key);
  Batcher::Input& input = fGetter.Join(
      key, askedAt + fServices.settings.redis.timeout,
      [this, key, lease, hash, askedAt, ticket = fFresh.TicketFor(hash)](const Result<Reply>& reply) {
        if (reply.Ok() && (*reply)[kFreshMs].Integer() > 0) {
          const std::string_view body = (*reply)[kBody].Text();
          fFresh.Store(key, hash, ticket, std::make_shared<std::string>(body),
                       askedAt + Milliseconds((*reply)[kFreshMs].Integer()), body.size());
        }
        Answer(key, lease, reply);
      });
  input.keys.Add(key);
  input.args.Add(lease, first.buildTime.count(), first.wantsRefresh ? 1 : 0);
}

// Without Redis everyone builds, under a lease that cannot overwrite an invalidation either.
void PageCache::Answer(const std::string& key, const std::string& lease, const Result<Reply>& reply) {
  Queue& queue = fQueues.at(key);
  std::vector<Reader> readers = std::exchange(queue.asking, {});
  TimePoint alarm = std::exchange(queue.alarm, TimePoint::max());
  const Easy_Page build{.status = Text("build"), .lease = Text(lease), .degraded = !reply.Ok()};
  if (!reply.Ok()) std::ranges::move(std::exchange(queue.waiting, {}), std::back_inserter(readers));

  const TimePoint now = Now();
  std::vector<Reader> unanswered;
  for (Reader& reader : readers) {
    if (!reply.Ok() || (&reader == readers.data() && (*reply)[kIsBuilder].Integer() == 1)) {
      reader.done(build);
    } else if (const Reply body = (*reply)[kBody]; body.IsText()) {
      const bool isFresh = (*reply)[kFreshMs].Integer() > 0;
      reader.done(isFresh ? Hit(body.Text()) : Easy_Page{.status = Text("stale"), .body = Text(body.Text())});
    } else if (now >= reader.patience) {
      reader.done({.status = Text("busy")});
    } else {
      const Milliseconds poll = fServices.router.IsTracking() ? kTrackedPoll : kUntrackedPoll;
      alarm =
          std::min({alarm, reader.patience, now + poll, now + Milliseconds((*reply)[kLeaseMs].Integer())});
      unanswered.push_back(std::move(reader));
    }
  }
  std::ranges::move(queue.waiting, std::back_inserter(unanswered));
  queue.waiting = std::move(unanswered);
  if (!queue.waiting.empty()) return SetAlarm(key, queue, alarm);
  fQueues.erase(key);
}

void PageCache::EndBuild(const Call& call, const Easy_PutPage_Params& page,
                         std::function<void(Result<bool>)> done) {
  const bool isBuild = page.lease.size > 0 && page.ttl_ms > 0;
  Batcher::Input& input = fEnder.Join(
      call.Key(), call.Deadline(), [this, &call, isBuild, done = std::move(done)](const Result<Reply>& took) {
        OnWritten(call);
        if (!took.Ok()) return done(took.GetStatus());
        if (isBuild && took->Integer() >= 0) {
          fRankings.Record(kBuildTimesBoard, fServices.keys.NameIn(call.Key(), Keys::kPage),
                           Milliseconds(took->Integer()));
        }
        done(took->Integer() >= 0);
      });
  input.keys.Add(call.Key());
  input.args.Add(View(page.lease), page.ttl_ms, page.stale_ms, View(page.body));
}

void PageCache::Invalidate(const Call& call, StatusCallback done) {
  fServices.router.Send(call.Key(), Args::Of("DEL", call.Key()), call.Deadline(),
                        [this, &call, done = std::move(done)](const Result<Reply>& reply) {
                          OnWritten(call);
                          done(reply.GetStatus());
                        });
}

void PageCache::OnWritten(const Call& call) {
  fFresh.Evict(call.KeyHash());
  OnKeyChanged(call.Key());
}

void PageCache::OnKeyChanged(std::string_view key) {
  if (fQueues.empty()) return;
  const auto found = fQueues.find(std::string(key));
  if (found != fQueues.end()) SetAlarm(found->first, found->second, TimePoint());
}

void PageCache::OnForgotten() {
  for (auto& [key, queue] : fQueues) SetAlarm(key, queue, TimePoint());
}

}  // namespace easy
