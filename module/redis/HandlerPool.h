#pragma once

#include <deque>
#include <map>

#include "module/redis/EasyRedisHandler.h"

namespace easy {

// Lends connections to one Redis node, longest idle first. Event thread only.
class HandlerPool final : private EasyRedisHandler::Owner {
 public:
  class Client {
   public:
    // Each request comes back here exactly once, never inside Submit().
    virtual void OnResult(RequestPointer request, const Result<Reply>& result) = 0;
    // The first link is open, or the last one is gone for good.
    virtual void OnPoolUp(const Greeting& greeting) = 0;
    virtual void OnPoolDown() = 0;

   protected:
    ~Client() = default;
  };

  HandlerPool(RedisContext& context, Peer peer, Client& client);
  // Fails what is pending.
  ~HandlerPool();

  void Submit(RequestPointer request);

  // Follows a change of the pool's settings.
  void Resize();
  // Replaces every link, in case the address leads to another server now.
  void Reconnect();

  // Attempts to connect fail and no link is left, so requests are refused at once.
  bool IsDown() const { return fOpen == 0 && !fTrouble.empty(); }
  // Why the last attempt to connect failed; empty if it did not.
  const std::string& Trouble() const { return fTrouble; }
  size_t Handlers() const { return fHandlers.size(); }
  size_t IdleHandlers() const { return fFree.GetLength(); }
  size_t WaitingRequests() const { return fBacklog.size(); }

 private:
  void OnOpen(EasyRedisHandler& handler) override;
  void OnClosed(EasyRedisHandler& handler, const std::string& cause, bool wasOpen) override;
  void OnResult(EasyRedisHandler& handler, RequestPointer request, const Result<Reply>& result) override;
  void OnIdle(EasyRedisHandler& handler) override;

  EasyRedisHandler* GetRedisHandler();
  void RedisHandlerReclaim(EasyRedisHandler& handler);
  bool MayGrow() const;
  void Grow();
  void Kill(EasyRedisHandler& handler);
  void Lend();
  TimePoint FailBacklog();

  RedisContext& fContext;
  const PoolOptions& fOptions;
  const Peer fPeer;
  Client& fClient;

  std::map<EasyRedisHandler*, EasyRedisHandler::Pointer> fHandlers;
  OSQueue<EasyRedisHandler> fFree;
  size_t fOpen = 0;
  std::string fTrouble;

  EasyRedisHandler* fLoan = nullptr;  // the one that new requests join
  int64_t fLoanRequests = 0;
  std::deque<RequestPointer> fBacklog;  // no longer than the calls that may be pending
  TimePoint fBacklogDeadline = TimePoint::max();
  FunctionTask fBacklogTimer;
};

}  // namespace easy
