#include "module/roles/statistics/CallStatistics.h"

#include "LuaScripts.h"
#include "module/roles/Catalogue.h"
#include "module/roles/Packing.h"

namespace easy {
namespace {

constexpr Milliseconds kFlushInterval{1000};
constexpr Milliseconds kLife = std::chrono::days(CallStatistics::kDaysKept);
constexpr int64_t kMaxApis = 1000;
constexpr int64_t kCallFormat = 1;

int64_t Today() { return WallMicroseconds() / std::chrono::microseconds(std::chrono::days(1)).count(); }

// A member of a day's counts is one of these letters, and then the API's name.
void AddCount(Easy_CallStats& stats, char kind, int64_t count) {
  if (kind == 's') stats.successes += count;
  if (kind == 'f') stats.failures += count;
  if (kind == 'c') stats.cache_hits += count;
  if (kind == 'w') stats.slow += count;
  stats.calls = stats.successes + stats.failures;
}

std::vector<Easy_LatestCall> DecodeCalls(Reply calls) {
  std::vector<Easy_LatestCall> decoded;
  for (size_t at = 0; at + 1 < calls.Size(); at += 2) {
    Unpacker call(calls[at].Text());
    if (call.Integer() != kCallFormat) continue;
    decoded.push_back({.at_ms = calls[at + 1].Integer() / 1000,
                       .node = Text(call.Text()),
                       .client = Text(call.Text()),
                       .duration_us = call.Integer(),
                       .failed = call.Integer() != 0,
                       .cached = call.Integer() != 0});
  }
  return decoded;
}

}  // namespace

CallStatistics::CallStatistics(Services& services)
    : fServices(services), fScript({lua::add_statistics}), fTimer(services.thread, [this] {
        if (fIsStopped) return TimePoint::max();
        if (!fIsFlushing) FlushFor({});
        return Now() + kFlushInterval;
      }) {
  fTimer.Wake();
}

void CallStatistics::Stop() {
  fIsStopped = true;
  if (fServices.router.GetHealth().ready) Flush(fServices.Deadline(), [](const Status&) {});
}

void CallStatistics::Flush(TimePoint deadline, StatusCallback done) {
  fWaiters.push_back({deadline, std::move(done)});
  if (!fIsFlushing) FlushFor(std::exchange(fWaiters, {}));
}

void CallStatistics::FlushFor(std::vector<Waiter> waiters) {
  const bool isRepeat = fUnconfirmed.Count() > 0;
  if (!isRepeat) fUnconfirmed = Encode(TakeTallies());
  if (fUnconfirmed.Count() == 0) {
    for (const Waiter& waiter : waiters) waiter.done({});
    return;
  }
  TimePoint deadline = fServices.Deadline();
  for (const Waiter& waiter : waiters) deadline = std::min(deadline, waiter.deadline);
  fIsFlushing = true;
  fServices.router.Send(fScript, fServices.keys.CallCounts(0), fUnconfirmed, deadline,
                        [this, isRepeat, waiters = std::move(waiters)](const Result<Reply>& reply) {
                          fIsFlushing = false;
                          // A flush that Redis ran and refused would be refused for ever.
                          if (reply.Ok() || reply.GetStatus().GetCode() == Status::kFailed)
                            fUnconfirmed.Clear();
                          for (const Waiter& waiter : waiters) {
                            isRepeat&& reply.Ok() ? fWaiters.push_back(waiter)
                                                  : waiter.done(reply.GetStatus());
                          }
                          if (!fWaiters.empty()) FlushFor(std::exchange(fWaiters, {}));
                        });
}

CallLog::Tallies CallStatistics::TakeTallies() {
  CallLog& log = fServices.dispatcher.GetCallLog();
  CallLog::Tallies tallies = log.Take();
  for (size_t place = 0; place < kRoles.size(); ++place) {
    const int64_t allHits = log.Hits(place);
    const int64_t hits = allHits - std::exchange(fHitsTaken[place], allHits);
    if (hits == 0) continue;
    CallLog::Tally& tally = tallies[kRoles[place]->info.name];
    tally.successes += hits;
    tally.cacheHits += hits;
  }
  return tallies;
}

Args CallStatistics::Encode(const CallLog::Tallies& tallies) {
  if (tallies.empty()) return {};
  const Keys& keys = fServices.keys;
  Args args =
      Args::Of(2 + std::ssize(tallies), keys.LastFlush(fServices.identity.writer), keys.CallCounts(Today()));
  for (const auto& [api, tally] : tallies) args.Add(keys.LatestCalls(api));
  args.Add(++fFlushes, kLife.count(), kMaxApis, CallLog::kOtherApi, static_cast<int64_t>(CallLog::kLatest));
  const TimePoint now = Now();
  const int64_t wallNow = WallMicroseconds();
  for (const auto& [api, tally] : tallies) {
    args.Add(api, tally.successes, tally.failures, tally.cacheHits, tally.slow, std::ssize(tally.latest));
    for (const CallLog::Entry& entry : tally.latest) {
      std::string call;
      Pack(call, kCallFormat);
      Pack(call, fServices.identity.node);
      Pack(call, ToUtf8(entry.client));
      Pack(call, entry.duration.count());
      Pack(call, entry.failed ? 1 : 0);
      Pack(call, entry.cached ? 1 : 0);
      Pack(call, fServices.identity.writer + std::to_string(++fCalls));  // tells equal calls apart
      args.Add(wallNow - std::chrono::duration_cast<std::chrono::microseconds>(now - entry.ended).count(),
               call);
    }
  }
  return args;
}

// A Redis that takes no writes may still be read, so a flush that fails is no failure here.
void CallStatistics::ReadCounts(int64_t days, TimePoint deadline,
                                std::function<void(Result<std::vector<Easy_CallStats>>)> done) {
  Flush(deadline, [this, days, deadline, done = std::move(done)](const Status&) {
    const auto apis = std::make_shared<std::map<std::string, Easy_CallStats>>();
    const Gather reads(days, [apis, done](const Status& status) {
      std::vector<Easy_CallStats> all;
      for (const auto& [api, stats] : *apis) all.emplace_back(stats).api = Text(api);
      done(status.Ok() ? Result(std::move(all)) : status);
    });
    const int64_t today = Today();
    for (int64_t day = today; day > today - days; --day) {
      const std::string key = fServices.keys.CallCounts(day);
      fServices.router.Send(key, Args::Of("ZRANGE", key, 0, -1, "WITHSCORES"), deadline,
                            [apis, reads](const Result<Reply>& counts) {
                              for (size_t at = 0; counts.Ok() && at + 1 < counts->Size(); at += 2) {
                                const std::string_view member = (*counts)[at].Text();
                                if (member.empty()) continue;
                                AddCount((*apis)[std::string(member.substr(1))], member[0],
                                         (*counts)[at + 1].Integer());
                              }
                              reads.Arrive(counts.GetStatus());
                            });
    }
  });
}

void CallStatistics::ReadLatest(std::string_view api, TimePoint deadline,
                                std::function<void(Result<std::vector<Easy_LatestCall>>)> done) {
  Flush(deadline,
        [this, key = fServices.keys.LatestCalls(api), deadline, done = std::move(done)](const Status&) {
          fServices.router.Send(key, Args::Of("ZRANGE", key, 0, -1, "REV", "WITHSCORES"), deadline,
                                [done](const Result<Reply>& calls) {
                                  done(calls.Ok() ? Result(DecodeCalls(*calls)) : calls.GetStatus());
                                });
        });
}

}  // namespace easy
