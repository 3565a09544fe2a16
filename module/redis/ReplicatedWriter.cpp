#include "module/redis/ReplicatedWriter.h"

#include <algorithm>

#include "module/redis/Refusal.h"

namespace easy {

ReplicatedWriter::ReplicatedWriter(RedisContext& context, Peer peer, HandlerPool::Client& client)
    : fPeer(std::move(peer)),
      fClient(client),
      fSender(context.thread, [this] { return SendBacklog(); }),
      fHandler(EasyRedisHandler::Start(context, fPeer, *this)) {}

ReplicatedWriter::~ReplicatedWriter() {
  fHandler.reset();
  fTrouble = fPeer.Describe() + ": the link was closed";
  FailBacklog(TimePoint::max());
}

void ReplicatedWriter::Submit(RequestPointer request) {
  fBacklog.push_back(std::move(request));
  fSender.Wake();
}

void ReplicatedWriter::OnOpen(EasyRedisHandler& /*handler*/) {
  fTrouble.clear();
  fSender.Wake();
}

void ReplicatedWriter::OnClosed(EasyRedisHandler& /*handler*/, const std::string& cause, bool wasOpen) {
  if (!wasOpen) fTrouble = cause;
  fSender.Wake();
}

void ReplicatedWriter::OnResult(EasyRedisHandler& /*handler*/, RequestPointer request,
                                const Result<Reply>& result) {
  if (!request->needsReplica) return OnWaited(result);
  if (!result.Ok() || result->IsError()) return fClient.OnResult(std::move(request), result);
  fWritten.push_back({std::move(request), KeptReply(*result)});
  fSender.Wake();
}

// The WAIT has the latest deadline of its writes, so that none of their replies can come after its end.
TimePoint ReplicatedWriter::SendBacklog() {
  const TimePoint next =
      std::min(FailBacklog(fTrouble.empty() ? Now() : TimePoint::max()), FailUnconfirmed());
  if (fBacklog.empty() || fIsWaiting || !fHandler->IsOpen()) return next;
  TimePoint latest;
  for (RequestPointer& request : std::exchange(fBacklog, {})) {
    latest = std::max(latest, request->deadline);
    fHandler->Send(std::move(request));
  }
  // Redis gives up first, which leaves time to hear it say so. To it, 0 would mean for ever.
  const int64_t patience = std::max<int64_t>(MillisecondsUntil(latest) * 3 / 4, 1);
  fHandler->Send(
      std::make_unique<Request>(Request{.args = Args::Of("WAIT", 1, patience), .deadline = latest}));
  fIsWaiting = true;
  return next;
}

TimePoint ReplicatedWriter::FailUnconfirmed() {
  TimePoint earliest = TimePoint::max();
  const TimePoint now = Now();
  for (Written& written : fWritten) {
    if (written.request->deadline > now) {
      earliest = std::min(earliest, written.request->deadline);
    } else {
      fClient.OnResult(std::move(written.request), Status(Status::kOutcomeUnknown, Unconfirmed()));
    }
  }
  std::erase_if(fWritten, [](const Written& written) { return written.request == nullptr; });
  return earliest;
}

std::string ReplicatedWriter::Unconfirmed() const {
  return fPeer.Describe() + ": no replica confirmed the write in time; bring one back, and ask again";
}

TimePoint ReplicatedWriter::FailBacklog(TimePoint limit) {
  TimePoint earliest = TimePoint::max();
  for (RequestPointer& request : std::exchange(fBacklog, {})) {
    if (request->deadline > limit) {
      earliest = std::min(earliest, request->deadline);
      fBacklog.push_back(std::move(request));
      continue;
    }
    const std::string late = fPeer.Describe() + ": earlier writes are still waiting for a replica";
    fClient.OnResult(std::move(request), Status(Status::kNotSent, fTrouble.empty() ? late : fTrouble));
  }
  return earliest;
}

void ReplicatedWriter::OnWaited(const Result<Reply>& replicas) {
  fIsWaiting = false;
  fSender.Wake();
  std::string cause = replicas.GetStatus().Message();
  if (replicas.Ok() && replicas->Integer() < 1) {
    cause = replicas->IsError() ? fPeer.Describe() + ": " + Refusal(replicas->Text()).message : Unconfirmed();
  }
  for (Written& written : std::exchange(fWritten, {})) {
    // A broken link is worth another try, and a missing replica is not.
    if (replicas.Ok() && !cause.empty()) written.request->repeatable = false;
    fClient.OnResult(std::move(written.request), cause.empty() ? Result<Reply>(written.reply.View())
                                                               : Status(Status::kOutcomeUnknown, cause));
  }
}

}  // namespace easy
