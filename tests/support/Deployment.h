#pragma once

#include <deque>
#include <string>
#include <vector>

#include "tests/support/RedisServer.h"

namespace easy::test {

// Redis in one of its topologies, ready for use once constructed. One thread at a time.
class Deployment {
 public:
  virtual ~Deployment() = default;

  // The module's `redis` setting, with the password and certificates if there are any.
  std::string Yaml(const std::string& moreKeys = "") const;

  // The servers that hold data. None may be frozen for the other three calls.
  std::deque<RedisServer>& Servers() { return fServers; }
  virtual std::vector<RedisServer*> Masters();
  virtual RedisServer& MasterOf(const std::string& key);
  // Runs a command whose second word is a key on that key's master.
  RedisReply Run(const Words& command) { return MasterOf(command.at(1)).Run(command); }

  // Of all masters.
  Words Keys(const std::string& pattern = "*");
  void RunOnMasters(const Words& command);
  // For a test in which no server fails: keeps a stall of this machine from being taken for a failure.
  virtual void TolerateStalls() {}

 protected:
  Deployment(int servers, const RedisOptions& options);
  // The keys that say where Redis is.
  virtual std::string Location() const;

  const RedisOptions fOptions;
  std::deque<RedisServer> fServers;
};

class SingleServer final : public Deployment {
 public:
  explicit SingleServer(const RedisOptions& options = {}) : Deployment(1, options) {}
};

// A master, its replica, and three Sentinels that call them "cms" and detect a failure in a second.
// The Sentinels have a password of their own when the servers have one.
class SentinelSet final : public Deployment {
 public:
  explicit SentinelSet(const RedisOptions& options = {});

  std::deque<RedisServer>& Sentinels() { return fSentinels; }
  // The one that the last Sentinel names.
  std::vector<RedisServer*> Masters() override;
  // Asks the last Sentinel for a planned failover, and waits until it names the new master.
  void Failover();
  void TolerateStalls() override;

 private:
  std::string Location() const override;
  std::string SentinelPassword() const;

  std::deque<RedisServer> fSentinels;
};

// Three masters, with a replica each if asked, that detect a failure in a second.
class RedisCluster final : public Deployment {
 public:
  explicit RedisCluster(const RedisOptions& options = {}, bool replicas = false);

  RedisServer& MasterOf(const std::string& key) override;
  int SlotOf(const std::string& key);
  void AwaitHealthy();
  void TolerateStalls() override;

  // Resharding as redis-cli does it: all at once, or step by step. MoveKeys() tells whether it moved any.
  void MoveSlot(int slot, RedisServer& from, RedisServer& to);
  static void BeginMove(int slot, RedisServer& from, RedisServer& to);
  bool MoveKeys(int slot, RedisServer& from, RedisServer& to, int count);
  void EndMove(int slot, RedisServer& from, RedisServer& to);

 private:
  RedisServer& AnyRunning();
};

}  // namespace easy::test
