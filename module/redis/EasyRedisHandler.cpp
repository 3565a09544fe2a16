#include "module/redis/EasyRedisHandler.h"

#include <algorithm>

#include "module/redis/Refusal.h"

namespace easy {
namespace {

constexpr Milliseconds kPingInterval{1000};
// A silent link gets this long beyond the timeout, so that one slow reply does not cost it.
constexpr Milliseconds kGrace{500};
constexpr Milliseconds kFirstBackOff{50};
constexpr Milliseconds kLastBackOff{1000};
// A link that lasted this long was sound, and is replaced without delay.
constexpr Milliseconds kSoundAge{200};
// A sign of life is a whole reply, or this much of a large one: a dribble must not hold a link for ever.
constexpr size_t kProgressBytes = 512;
// After a reply to this many calls, the calls that it led to go out before the next is read. Otherwise Redis
// and this thread would take turns to work.
constexpr size_t kPauseAfterCalls = 32;

}  // namespace

EasyRedisHandler::EasyRedisHandler(RedisContext& context, Peer peer, Owner& owner)
    : Task(context.thread), fContext(context), fPeer(std::move(peer)), fOwner(&owner) {}

EasyRedisHandler::Pointer EasyRedisHandler::Start(RedisContext& context, Peer peer, Owner& owner) {
  Pointer handler(new EasyRedisHandler(context, std::move(peer), owner));
  handler->Signal(kStartEvent);
  return handler;
}

void EasyRedisHandler::Killer::operator()(EasyRedisHandler* handler) const {
  handler->fContext.resolver.Forget(*handler);
  handler->fElem.Remove();
  handler->FailAwaited(*std::exchange(handler->fOwner, nullptr), "the link was closed", handler->SentBytes());
  handler->Signal(kKillEvent);
}

void EasyRedisHandler::Send(RequestPointer request) {
  if (request->asking) Write({}, Args::Of("ASKING"), nullptr);
  fNextDeadline = std::min(fNextDeadline, request->deadline);
  const Request& sent = *request;
  if (sent.script == nullptr) return Write({}, sent.args, std::move(request));
  // ASKING covers one command, so there is no second try with the source.
  Write(sent.withSource || sent.asking ? sent.script->bySource : sent.script->byDigest, sent.args,
        std::move(request));
}

void EasyRedisHandler::Send(Args command, ReplyCallback done) {
  Send(std::make_unique<Request>(Request{
      .args = std::move(command), .deadline = Now() + fContext.options.timeout, .done = std::move(done)}));
}

void EasyRedisHandler::Subscribe(std::string_view channel, ReplyCallback done) {
  fSubscribed = true;
  Send(Args::Of("SUBSCRIBE", channel), std::move(done));
}

void EasyRedisHandler::Reconnect() { Signal(kTimeoutEvent); }

void EasyRedisHandler::Hurry() {
  if (!fConnection) Signal(kStartEvent);
}

int64_t EasyRedisHandler::Run() {
  const EventFlags events = GetEvents();
  if ((events & kKillEvent) != 0) return kDelete;
  if (!fConnection && (events & kStartEvent) == 0 && Now() < fRetryAt) return SleepUntil(fRetryAt);

  Status status;
  if (!fIsOpen) {
    status = Connect();
  } else if ((events & kTimeoutEvent) != 0) {
    status = {Status::kFailed, "it is no longer the master"};
  } else if ((events & (kReadEvent | kIdleEvent)) != 0) {  // read before judging anything late
    status = ReadReplies();
  }
  if (status.Ok() && fIsOpen && !fHasPaused && fOwner != nullptr) status = KeepWatch();
  if (fOwner == nullptr) return kWait;
  if (status.Ok() && fIsOpen) status = fConnection->GetSocket().Flush();
  if (!status.Ok()) Close(status.Message());
  return SleepUntil(NextCheck());
}

Status EasyRedisHandler::Connect() {
  if (!fConnection) fConnection.emplace(*this, fContext, fPeer);
  if (Status status = fConnection->Advance(); !status.Ok() || !fConnection->IsOpen()) return status;
  fIsOpen = true;
  fOpenedAt = fQuietSince = Now();
  fOwner->OnOpen(*this);
  return {};
}

Status EasyRedisHandler::ReadReplies() {
  const Result<size_t> received = std::exchange(fHasPaused, false) ? size_t{0} : fConnection->Receive();
  if (!received.Ok()) return received.GetStatus();
  const auto noteLife = [this, now = Now()] {
    fQuietSince = now;
    fNudged = false;
  };
  if (*received >= kProgressBytes) noteLife();
  while (fOwner != nullptr) {
    const Result<std::optional<Reply>> next = fConnection->Replies().Next();
    if (!next.Ok()) return next.GetStatus();
    if (!*next) break;
    noteLife();
    const Reply reply = **next;
    if (fSubscribed && reply[0].Text() == "message") {
      fOwner->OnMessage(reply[1].Text(), reply[2]);
    } else if (fAwaited.empty()) {
      return {Status::kFailed,
              reply.IsError() ? Refusal(reply.Text()).message : "it sent a reply to no request"};
    } else {
      const size_t calls = fAwaited.front().request ? fAwaited.front().request->calls : 0;
      Deliver(reply);
      if (calls < kPauseAfterCalls || fAwaited.empty()) continue;
      fHasPaused = true;
      Signal(kReadEvent);
      break;
    }
  }
  return {};
}

void EasyRedisHandler::Deliver(Reply reply) {
  RequestPointer request = std::move(fAwaited.front().request);
  fAwaited.pop_front();
  if (request) fOwner->OnResult(*this, std::move(request), reply);
  if (!fAwaited.empty() || fOwner == nullptr) return;
  fNextDeadline = TimePoint::max();
  fOwner->OnIdle(*this);
}

// Sending never counts as a sign of life, so a steady flow of requests cannot hide a dead link.
Status EasyRedisHandler::KeepWatch() {
  const TimePoint now = Now();
  if (now < NextCheck()) return {};
  if (now >= fNextDeadline) ExpireRequests(now);
  const auto quiet = now - fQuietSince;
  if (fAwaited.empty()) {
    if (quiet >= kPingInterval) Write({}, Args::Of("PING"), nullptr);
  } else if (quiet >= fContext.options.timeout + kGrace) {
    return {Status::kFailed, "it stopped answering"};
  } else if (quiet >= fContext.options.timeout / 4 && !std::exchange(fNudged, true)) {
    Write({}, Args::Of("PING"), nullptr);  // Valkey can sit on a pipeline until more bytes come
  }
  return {};
}

void EasyRedisHandler::ExpireRequests(TimePoint now) {
  std::vector<RequestPointer> expired;
  fNextDeadline = TimePoint::max();
  for (Awaited& awaited : fAwaited) {
    if (!awaited.request) continue;
    if (awaited.request->deadline <= now) {
      expired.push_back(std::move(awaited.request));
    } else {
      fNextDeadline = std::min(fNextDeadline, awaited.request->deadline);
    }
  }
  const Status late(Status::kOutcomeUnknown, fPeer.Describe() + ": it did not answer in time");
  Owner& owner = *fOwner;
  for (RequestPointer& request : expired) owner.OnResult(*this, std::move(request), late);
}

TimePoint EasyRedisHandler::NextCheck() const {
  if (!fIsOpen) return fConnection ? fConnection->Deadline() : fRetryAt;
  if (fAwaited.empty()) return fQuietSince + kPingInterval;
  const Milliseconds timeout = fContext.options.timeout;
  return std::min(fNextDeadline, fQuietSince + (fNudged ? timeout + kGrace : timeout / 4));
}

void EasyRedisHandler::Write(const Args& head, const Args& args, RequestPointer request) {
  if (fAwaited.empty()) fQuietSince = Now();
  std::string& output = fConnection->GetSocket().Output();
  const size_t before = output.size();
  args.WriteCommand(output, head);
  fWrittenBytes += output.size() - before;
  fAwaited.push_back({std::move(request), fWrittenBytes});
  Signal(kUpdateEvent);
}

void EasyRedisHandler::Close(const std::string& cause) {
  const uint64_t sentBytes = SentBytes();
  const bool wasOpen = std::exchange(fIsOpen, false);
  fConnection.reset();
  fSubscribed = fNudged = fHasPaused = false;
  fWrittenBytes = 0;
  fNextDeadline = TimePoint::max();

  fFailures = wasOpen && Now() - fOpenedAt >= kSoundAge ? 0 : std::min(fFailures + 1, 16);
  const int64_t longest =
      fFailures == 0 ? 0 : std::min(kFirstBackOff * (1 << (fFailures - 1)), kLastBackOff).count();
  fRetryAt = Now() + Milliseconds(std::uniform_int_distribution(longest * 3 / 5, longest)(fContext.jitter));

  // The owner may let the handler go when it hears, and must not then find requests in it.
  std::deque<Awaited> awaited = std::exchange(fAwaited, {});
  Owner& owner = *fOwner;
  owner.OnClosed(*this, fPeer.Describe() + ": " + cause, wasOpen);
  fAwaited = std::move(awaited);
  FailAwaited(owner, cause, sentBytes);
}

void EasyRedisHandler::FailAwaited(Owner& owner, const std::string& cause, uint64_t sentBytes) {
  for (Awaited& awaited : std::exchange(fAwaited, {})) {
    if (!awaited.request) continue;
    const Status::Code code = awaited.endOfCommand <= sentBytes ? Status::kOutcomeUnknown : Status::kNotSent;
    owner.OnResult(*this, std::move(awaited.request), Status(code, fPeer.Describe() + ": " + cause));
  }
}

uint64_t EasyRedisHandler::SentBytes() {
  return fIsOpen ? fWrittenBytes - fConnection->GetSocket().Unsent() : 0;
}

}  // namespace easy
