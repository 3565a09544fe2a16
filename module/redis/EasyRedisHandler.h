#pragma once

#include <deque>
#include <optional>

#include "module/redis/Connection.h"
#include "module/redis/Request.h"
#include "task/Task.h"

namespace easy {

// One link to Redis, with the requests that await their replies in order. It connects on kStartEvent,
// connects again with back-off when the link breaks, and dies on kKillEvent. Event thread only.
class EasyRedisHandler final : public Task {
 public:
  // Hears nothing more once it has let the handler go.
  class Owner {
   public:
    virtual void OnOpen(EasyRedisHandler& handler) = 0;
    // `wasOpen` tells a link that broke from an attempt that failed. Pending requests fail afterwards.
    virtual void OnClosed(EasyRedisHandler& handler, const std::string& cause, bool wasOpen) = 0;
    // An error from Redis is a reply like any other here.
    virtual void OnResult(EasyRedisHandler& /*handler*/, RequestPointer request,
                          const Result<Reply>& result) {
      request->done(result);
    }
    // Every reply that was awaited has come.
    virtual void OnIdle(EasyRedisHandler& /*handler*/) {}
    virtual void OnMessage(std::string_view /*channel*/, Reply /*message*/) {}

   protected:
    ~Owner() = default;
  };

  // Letting the pointer go fails what is pending and sends kKillEvent.
  struct Killer {
    void operator()(EasyRedisHandler* handler) const;
  };
  using Pointer = std::unique_ptr<EasyRedisHandler, Killer>;

  // Makes a handler and sends it kStartEvent.
  static Pointer Start(RedisContext& context, Peer peer, Owner& owner);

  // The link must be open. What is sent before the handler's next run is written together.
  void Send(RequestPointer request);
  void Send(Args command, ReplyCallback done);
  void Subscribe(std::string_view channel, ReplyCallback done);

  // Drops an open link on the next run, and connects again.
  void Reconnect();
  // Cuts a back-off short.
  void Hurry();

  bool IsOpen() const { return fIsOpen; }
  // Replies are late, though their deadlines may not have come.
  bool IsOverdue() const { return fNudged; }
  const Peer& GetPeer() const { return fPeer; }
  const Greeting& GetGreeting() const { return fConnection->GetGreeting(); }
  OSQueueElem<EasyRedisHandler>& QueueElem() { return fElem; }

 private:
  struct Awaited {
    RequestPointer request;  // null when nobody wants the reply, which still takes its turn
    uint64_t endOfCommand;   // counted in bytes from the start of the link
  };

  EasyRedisHandler(RedisContext& context, Peer peer, Owner& owner);

  int64_t Run() override;
  Status Connect();
  Status ReadReplies();
  void Deliver(Reply reply);
  Status KeepWatch();
  void ExpireRequests(TimePoint now);
  TimePoint NextCheck() const;
  void Write(const Args& head, const Args& args, RequestPointer request);
  void Close(const std::string& cause);
  void FailAwaited(Owner& owner, const std::string& cause, uint64_t sentBytes);
  uint64_t SentBytes();

  RedisContext& fContext;
  const Peer fPeer;
  Owner* fOwner;
  OSQueueElem<EasyRedisHandler> fElem{this};

  std::optional<Connection> fConnection;
  bool fIsOpen = false;
  bool fSubscribed = false;
  TimePoint fOpenedAt;
  TimePoint fRetryAt = TimePoint::max();
  int fFailures = 0;

  std::deque<Awaited> fAwaited;
  uint64_t fWrittenBytes = 0;
  TimePoint fNextDeadline = TimePoint::max();  // no later than any awaited request's
  TimePoint fQuietSince;
  bool fNudged = false;
  bool fHasPaused = false;  // with replies that have arrived still to deliver
};

}  // namespace easy
