#pragma once

#include "module/redis/HandlerPool.h"
#include "module/redis/Watcher.h"

namespace easy {

class ReplicatedWriter;

// One master: its pool, its watcher, and a probe that finds out whether it takes writes, which a PING
// does not show. Event thread only.
class Shard final : private HandlerPool::Client, private RedisObserver {
 public:
  class Client : public RedisObserver {
   public:
    virtual void OnResult(Shard& shard, RequestPointer request, const Result<Reply>& result) = 0;
    virtual void OnGreeting(const Greeting& greeting) = 0;
    virtual void OnHealthChanged() = 0;
    // The master may be elsewhere now.
    virtual void OnMisplaced() = 0;
    virtual bool ListensThrough(const Shard& shard) const = 0;

   protected:
    ~Client() = default;
  };

  Shard(RedisContext& context, const Endpoint& endpoint, const Watchlist& watchlist, Client& client);
  ~Shard();

  void Submit(RequestPointer request);
  // A reply said that this is a replica.
  void Demote();

  // One of its slots, or none when the map gives it none.
  std::optional<Slot> GetSlot() const { return fSlot; }
  void SetSlot(std::optional<Slot> slot) { fSlot = slot; }
  TimePoint LastUsed() const { return fLastUsed; }

  // Why it does not take writes; empty when it does.
  std::string Problem() const;
  bool IsStarting() const;
  // Why it may drop our keys before they expire; empty when it may not.
  const std::string& EvictionRisk() const { return fEvictionRisk; }

  const Peer& GetPeer() const { return fPeer; }
  HandlerPool& Pool() { return fPool; }
  const HandlerPool& Pool() const { return fPool; }
  const Watcher& GetWatcher() const { return fWatcher; }

 private:
  void OnResult(RequestPointer request, const Result<Reply>& result) override;
  void OnPoolUp(const Greeting& greeting) override;
  void OnPoolDown() override;
  void OnKeyChanged(std::string_view key) override { fClient.OnKeyChanged(key); }
  void OnForgotten() override { fClient.OnForgotten(); }
  void OnNotice(std::string_view message) override;

  TimePoint Probe();
  void Ask(Args command, ReplyCallback done);
  void OnProbed(const Result<Reply>& result);
  void OnMemoryInfo(Reply info);

  RedisContext& fContext;
  const Peer fPeer;
  Client& fClient;
  std::optional<Slot> fSlot;
  TimePoint fLastUsed = Now();
  TimePoint fLastReconnect;
  TimePoint fNextProbe;
  std::optional<std::string> fVerdict;  // of the last probe
  std::string fEvictionRisk;
  FunctionTask fProber;
  Watcher fWatcher;
  HandlerPool fPool;                          // last, as the requests that it fails when it goes use the rest
  std::unique_ptr<ReplicatedWriter> fWriter;  // the same; made when first needed
};

}  // namespace easy
