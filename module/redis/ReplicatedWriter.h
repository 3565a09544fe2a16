#pragma once

#include <vector>

#include "module/redis/HandlerPool.h"
#include "module/redis/KeptReply.h"

namespace easy {

// Sends writes to one master, and holds their replies back until a replica has them. WAIT speaks only
// of its own connection and blocks it, so this has a handler outside the pool. The writes that come
// during one WAIT share the next. Event thread only.
class ReplicatedWriter final : private EasyRedisHandler::Owner {
 public:
  // Each request comes back to `client` exactly once, never inside Submit().
  ReplicatedWriter(RedisContext& context, Peer peer, HandlerPool::Client& client);
  // Fails what is pending.
  ~ReplicatedWriter();

  void Submit(RequestPointer request);
  EasyRedisHandler& Handler() { return *fHandler; }

 private:
  struct Written {
    RequestPointer request;
    KeptReply reply;
  };

  void OnOpen(EasyRedisHandler& handler) override;
  void OnClosed(EasyRedisHandler& handler, const std::string& cause, bool wasOpen) override;
  void OnResult(EasyRedisHandler& handler, RequestPointer request, const Result<Reply>& result) override;

  TimePoint SendBacklog();
  // These two give the earliest deadline of the requests that are left.
  TimePoint FailBacklog(TimePoint limit);
  TimePoint FailUnconfirmed();
  std::string Unconfirmed() const;
  void OnWaited(const Result<Reply>& replicas);

  const Peer fPeer;
  HandlerPool::Client& fClient;
  std::vector<RequestPointer> fBacklog;  // no longer than the calls that may be pending
  std::vector<Written> fWritten;
  bool fIsWaiting = false;
  std::string fTrouble;  // why the last attempt to connect failed
  FunctionTask fSender;
  EasyRedisHandler::Pointer fHandler;
};

}  // namespace easy
