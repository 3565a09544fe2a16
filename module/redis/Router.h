#pragma once

#include <map>

#include "module/redis/Refusal.h"
#include "module/redis/Topology.h"

namespace easy {

// The only way to Redis: takes each request to the master of its slot, follows redirects, and tries
// again where that is safe. Nothing above it knows the topology. Event thread only.
class Router final : public Topology {
 public:
  Router(RedisContext& context, Watchlist watchlist, Log log);
  ~Router() override { Close(); }

  // Completes `request` exactly once, never before returning. An error reply becomes a failure.
  void Send(RequestPointer request);
  // The same, for a repeatable command about `key`.
  void Send(std::string_view key, Args command, TimePoint deadline, ReplyCallback done);
  // The same, for a repeatable script in the slot of `key`. `args` begins with the number of keys.
  void Send(const Script& script, std::string_view key, Args args, TimePoint deadline, ReplyCallback done);

  // The failure for an error that a script gave as one item's result.
  Status Explain(std::string_view error);

  // Fails what is pending, and all that comes later.
  void Close();

  EventThread& Thread() const { return fContext.thread; }
  const RedisOptions& Options() const { return fContext.options; }

 private:
  struct Delayed {
    RequestPointer request;
    std::string cause;  // of the delay, and of the failure if the request goes no further
    bool isLost;
  };

  void OnResult(Shard& shard, RequestPointer request, const Result<Reply>& result) override;
  void OnRefusal(Shard& shard, RequestPointer request, std::string_view error);
  void Redirect(const Shard& from, RequestPointer request, std::string_view error, bool isAsk);
  void Retry(RequestPointer request, std::string cause);
  void GiveUp(RequestPointer request, std::string cause);
  TimePoint SendDelayed();

  bool fClosed = false;
  std::multimap<TimePoint, Delayed> fDelayed;
  FunctionTask fDelayTimer;
};

}  // namespace easy
