#include "module/redis/HandlerPool.h"

#include <algorithm>

namespace easy {

HandlerPool::HandlerPool(RedisContext& context, Peer peer, Client& client)
    : fContext(context),
      fOptions(context.options.pool),
      fPeer(std::move(peer)),
      fClient(client),
      fBacklogTimer(context.thread, [this] { return FailBacklog(); }) {
  Resize();
}

HandlerPool::~HandlerPool() {
  fHandlers.clear();
  fOpen = 0;
  fTrouble = fPeer.Describe() + ": the link was closed";
  FailBacklog();
}

void HandlerPool::Submit(RequestPointer request) {
  const TimePoint deadline = request->deadline;
  fBacklog.push_back(std::move(request));
  Lend();
  if (fBacklog.empty() || (deadline >= fBacklogDeadline && !IsDown())) return;
  fBacklogDeadline = std::min(fBacklogDeadline, deadline);
  fBacklogTimer.Wake();
}

void HandlerPool::Resize() {
  while (std::ssize(fHandlers) < fOptions.warm) Grow();
  while (std::cmp_greater(fFree.GetLength(), fOptions.maxIdle)) Kill(*fFree.GetHead());
  for (const auto& [handler, owned] : fHandlers) handler->Hurry();
}

void HandlerPool::Reconnect() {
  for (const auto& [handler, owned] : fHandlers) handler->Reconnect();
}

void HandlerPool::Lend() {
  while (!fBacklog.empty()) {
    if (fLoan == nullptr || fLoanRequests >= fOptions.pipelineDepth || fLoan->IsOverdue()) {
      fLoan = GetRedisHandler();
      fLoanRequests = 0;
      if (fLoan == nullptr) return;
    }
    fLoan->Send(std::move(fBacklog.front()));
    fBacklog.pop_front();
    ++fLoanRequests;
  }
}

// Gives null when none is free. The first to be reclaimed or to connect then takes the backlog.
EasyRedisHandler* HandlerPool::GetRedisHandler() {
  EasyRedisHandler* handler = fFree.DeQueue();
  while (handler == nullptr && MayGrow()) Grow();
  return handler;
}

void HandlerPool::RedisHandlerReclaim(EasyRedisHandler& handler) {
  if (fLoan == &handler) fLoan = nullptr;
  if (handler.QueueElem().IsMember(fFree)) return;  // that was its PING
  if (std::cmp_greater_equal(fFree.GetLength(), fOptions.maxIdle) ||
      std::ssize(fHandlers) > fOptions.maxTotal) {
    return Kill(handler);
  }
  fFree.EnQueue(handler.QueueElem());
  Lend();
}

// More links would only add to the trouble of a server that is slow or turns them away.
bool HandlerPool::MayGrow() const {
  const size_t connecting = fHandlers.size() - fOpen;
  return std::ssize(fHandlers) < fOptions.maxTotal && fTrouble.empty() &&
         connecting * fOptions.pipelineDepth < fBacklog.size() &&
         std::ranges::none_of(fHandlers, [](const auto& entry) { return entry.first->IsOverdue(); });
}

void HandlerPool::Grow() {
  EasyRedisHandler::Pointer handler = EasyRedisHandler::Start(fContext, fPeer, *this);
  EasyRedisHandler* key = handler.get();
  fHandlers.emplace(key, std::move(handler));
}

void HandlerPool::Kill(EasyRedisHandler& handler) {
  if (handler.IsOpen()) --fOpen;
  fHandlers.erase(&handler);
}

void HandlerPool::OnOpen(EasyRedisHandler& handler) {
  const bool wasDown = IsDown();
  const Greeting greeting = handler.GetGreeting();
  const bool isFirst = ++fOpen == 1;
  fTrouble.clear();
  if (wasDown) Resize();
  RedisHandlerReclaim(handler);
  if (isFirst) fClient.OnPoolUp(greeting);
}

void HandlerPool::OnClosed(EasyRedisHandler& handler, const std::string& cause, bool wasOpen) {
  if (fLoan == &handler) fLoan = nullptr;
  handler.QueueElem().Remove();
  if (wasOpen) {
    --fOpen;
    ++fContext.lostConnections;
  } else {
    fTrouble = cause;
  }
  // The warm ones keep trying, and so does the last one that could show the trouble to be over.
  const bool othersTry = fHandlers.size() - fOpen > 1;
  if (std::ssize(fHandlers) > fOptions.warm && (othersTry || fTrouble.empty())) Kill(handler);
  Lend();
  if (!IsDown()) return;
  fBacklogTimer.Wake();
  fClient.OnPoolDown();
}

void HandlerPool::OnResult(EasyRedisHandler& /*handler*/, RequestPointer request,
                           const Result<Reply>& result) {
  fClient.OnResult(std::move(request), result);
}

void HandlerPool::OnIdle(EasyRedisHandler& handler) { RedisHandlerReclaim(handler); }

// Fails the requests that can wait no longer.
TimePoint HandlerPool::FailBacklog() {
  const TimePoint limit = IsDown() ? TimePoint::max() : Now();
  if (limit < fBacklogDeadline) return fBacklogDeadline;
  std::vector<RequestPointer> failed;
  fBacklogDeadline = TimePoint::max();
  for (RequestPointer& request : fBacklog) {
    if (request->deadline <= limit) {
      failed.push_back(std::move(request));
    } else {
      fBacklogDeadline = std::min(fBacklogDeadline, request->deadline);
    }
  }
  std::erase(fBacklog, nullptr);
  const Status failure(Status::kNotSent,
                       IsDown() ? fTrouble : fPeer.Describe() + ": no connection became free in time");
  for (RequestPointer& request : failed) fClient.OnResult(std::move(request), failure);
  return fBacklogDeadline;
}

}  // namespace easy
