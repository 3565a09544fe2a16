#pragma once

#include <list>

#include "module/redis/Discovery.h"
#include "module/redis/RedisContext.h"

namespace easy {

// Asks all the Sentinels at once, so that a frozen one delays nothing, and believes the newest
// configuration. It also listens for +switch-master: a demoted master goes on taking writes.
class SentinelDiscovery final : public Discovery {
 public:
  SentinelDiscovery(RedisContext& context, Listener listener);
  ~SentinelDiscovery() override;

  void Refresh() override;
  std::string Trouble() const override;
  void AddWarnings(std::set<std::string>& warnings) const override;

 private:
  class Sentinel;

  TimePoint Poll();
  void Elect();

  Listener fListener;
  Endpoint fMaster;
  TimePoint fLastPoll;
  TimePoint fNextPoll;
  FunctionTask fPoller;
  std::list<Sentinel> fSentinels;
};

}  // namespace easy
