#include "module/redis/Router.h"

namespace easy {
namespace {

constexpr int kMaxRedirects = 5;
constexpr Milliseconds kFirstRetryDelay{5};
constexpr Milliseconds kLongestRetryDelay{160};

void Fail(const Request& request, std::string cause) {
  request.done(Status(request.mayHaveRun ? Status::kOutcomeUnknown : Status::kNotSent, std::move(cause)));
}

}  // namespace

Router::Router(RedisContext& context, Watchlist watchlist, Log log)
    : Topology(context, std::move(watchlist), std::move(log)),
      fDelayTimer(context.thread, [this] { return SendDelayed(); }) {}

void Router::Send(RequestPointer request) {
  if (fClosed) return GiveUp(std::move(request), "the module is shutting down");
  Shard* master = MasterOf(request->slot);
  if (Now() >= request->deadline) {
    const std::string problem = GetHealth().problem;
    return GiveUp(std::move(request), problem.empty() ? "Redis did not get to this call in time" : problem);
  }
  if (master != nullptr) return master->Submit(std::move(request));
  if (std::string trouble = DiscoveryTrouble(); !trouble.empty()) return GiveUp(std::move(request), trouble);
  Retry(std::move(request), "no Sentinel has named the master yet");
}

void Router::Send(std::string_view key, Args command, TimePoint deadline, ReplyCallback done) {
  Send(std::make_unique<Request>(Request{
      .args = std::move(command), .slot = SlotOf(key), .deadline = deadline, .done = std::move(done)}));
}

void Router::Send(const Script& script, std::string_view key, Args args, TimePoint deadline,
                  ReplyCallback done) {
  Send(std::make_unique<Request>(Request{.script = &script,
                                         .args = std::move(args),
                                         .slot = SlotOf(key),
                                         .deadline = deadline,
                                         .done = std::move(done)}));
}

Status Router::Explain(std::string_view error) {
  const Refusal refusal(error);
  const std::string message = "Redis: " + refusal.message;
  if (refusal.kind == Refusal::kNeedsFixing || refusal.kind == Refusal::kCutShort) NoteRefusal(message);
  return {refusal.kind == Refusal::kOther ? Status::kFailed : Status::kNotSent, message};
}

void Router::Close() {
  fClosed = true;
  Disconnect();
  while (!fDelayed.empty()) SendDelayed();
}

void Router::OnResult(Shard& shard, RequestPointer request, const Result<Reply>& result) {
  if (result.Ok())
    return result->IsError() ? OnRefusal(shard, std::move(request), result->Text()) : request->done(result);
  const Status& failure = result.GetStatus();
  request->mayHaveRun = request->mayHaveRun || failure.GetCode() == Status::kOutcomeUnknown;
  const bool isHopeless = fClosed || (shard.GetSlot() && shard.Pool().IsDown());
  if (isHopeless || (request->mayHaveRun && !request->repeatable)) return Fail(*request, failure.Message());
  Retry(std::move(request), failure.Message());
}

void Router::OnRefusal(Shard& shard, RequestPointer request, std::string_view error) {
  const Refusal refusal(error);
  if (refusal.kind == Refusal::kNoScript && !std::exchange(request->withSource, true)) {
    return Send(std::move(request));
  }
  const bool isAsk = refusal.kind == Refusal::kAsk;
  if ((isAsk || refusal.kind == Refusal::kMoved) && request->redirects++ < kMaxRedirects) {
    return Redirect(shard, std::move(request), error, isAsk);
  }
  std::string cause = shard.GetPeer().Describe() + ": " + refusal.message;
  switch (refusal.kind) {
    case Refusal::kNotMaster:
      shard.Demote();
      return Retry(std::move(request), std::move(cause));
    case Refusal::kNotServing:
      OnMisplaced();
      return Retry(std::move(request), std::move(cause));
    case Refusal::kTryAgain:
      request->redirects = 0;
      return Retry(std::move(request), std::move(cause));
    case Refusal::kCutShort:
      request->mayHaveRun = true;
      [[fallthrough]];
    case Refusal::kNeedsFixing:
      NoteRefusal(cause);
      return Fail(*request, std::move(cause));
    case Refusal::kOther:
      NoteOddity(cause);
      return request->done(Status(Status::kFailed, std::move(cause)));
    default:
      return Fail(*request, std::move(cause));
  }
}

// The error reads "MOVED 3999 10.0.0.2:6381", where the host may be empty or a bare IPv6 address.
void Router::Redirect(const Shard& from, RequestPointer request, std::string_view error, bool isAsk) {
  const std::string_view address = error.substr(error.rfind(' ') + 1);
  const size_t colon = address.rfind(':');
  const int64_t port = ParseInteger(address.substr(colon + 1)).value_or(0);
  if (colon == std::string_view::npos || port < 1 || port > UINT16_MAX) {
    return Fail(*request, from.GetPeer().Describe() + ": it redirects to an address that makes no sense");
  }
  const std::string_view host = address.substr(0, colon);
  const Endpoint target{host.empty() || host == "?" ? from.GetPeer().endpoint.host : std::string(host),
                        static_cast<uint16_t>(port)};
  request->asking = isAsk;
  Shard& shard = ShardAt(target);
  if (!isAsk && MasterOf(request->slot) != &shard) {
    SetMasters({{target, request->slot, request->slot}});
    OnMisplaced();
  }
  shard.Submit(std::move(request));
}

void Router::Retry(RequestPointer request, std::string cause) {
  const Milliseconds delay =
      std::min(kFirstRetryDelay * (1 << std::min(request->retries++, 8)), kLongestRetryDelay);
  const TimePoint when = Now() + delay;
  const bool isLost = when >= request->deadline;
  request->asking = false;
  fDelayed.emplace(isLost ? TimePoint() : when, Delayed{std::move(request), std::move(cause), isLost});
  fDelayTimer.Wake();
}

void Router::GiveUp(RequestPointer request, std::string cause) {
  fDelayed.emplace(TimePoint(), Delayed{std::move(request), std::move(cause), true});
  fDelayTimer.Wake();
}

TimePoint Router::SendDelayed() {
  const TimePoint now = fClosed ? TimePoint::max() : Now();
  std::vector<Delayed> due;
  while (!fDelayed.empty() && fDelayed.begin()->first <= now) {
    due.push_back(std::move(fDelayed.extract(fDelayed.begin()).mapped()));
  }
  for (Delayed& delayed : due) {
    if (delayed.isLost || now >= delayed.request->deadline) {
      Fail(*delayed.request, std::move(delayed.cause));
    } else {
      Send(std::move(delayed.request));
    }
  }
  return fDelayed.empty() ? TimePoint::max() : fDelayed.begin()->first;
}

}  // namespace easy
