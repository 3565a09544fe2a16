#include "tests/support/Deployment.h"

#include <fmt/format.h>

namespace easy::test {
namespace {

constexpr int kSlots = 16384;
constexpr int kClusterMasters = 3;

RedisOptions AsClusterNode(RedisOptions options) {
  options.config =
      "cluster-enabled yes\ncluster-node-timeout 1000\ncluster-replica-validity-factor 0\n" + options.config;
  return options;
}

std::string IdOf(RedisServer& node) { return node.Run({"CLUSTER", "MYID"}).text; }

void AwaitSync(RedisServer& replica) {
  Await("a replica", [&] { return replica.Info("master_link_status") == "up"; });
}

RedisServer& AtPort(std::deque<RedisServer>& servers, int64_t port) {
  const auto found = std::ranges::find(servers, port, &RedisServer::Port);
  if (found == servers.end()) throw std::runtime_error(fmt::format("no server has port {}", port));
  return *found;
}

}  // namespace

Deployment::Deployment(int servers, const RedisOptions& options) : fOptions(options) {
  for (int i = 0; i < servers; ++i) fServers.emplace_back(options);
}

std::string Deployment::Location() const { return fmt::format("url: \"{}\"", fServers.front().Url()); }

std::string Deployment::Yaml(const std::string& moreKeys) const {
  Words keys = {Location()};
  if (!fOptions.password.empty()) keys.push_back(fmt::format("password: \"{}\"", fOptions.password));
  if (fOptions.tls != nullptr) keys.push_back("tls: " + fOptions.tls->Yaml());
  if (!moreKeys.empty()) keys.push_back(moreKeys);
  return fmt::format("redis: {{{}}}\n", fmt::join(keys, ", "));
}

std::vector<RedisServer*> Deployment::Masters() {
  std::vector<RedisServer*> masters;
  for (RedisServer& server : fServers) {
    if (server.IsRunning() && server.Info("role") == "master") masters.push_back(&server);
  }
  return masters;
}

RedisServer& Deployment::MasterOf(const std::string& /*key*/) { return *Masters().at(0); }

Words Deployment::Keys(const std::string& pattern) {
  Words keys;
  for (RedisServer* master : Masters()) {
    std::ranges::move(master->Run({"KEYS", pattern}).Texts(), std::back_inserter(keys));
  }
  std::ranges::sort(keys);
  return keys;
}

void Deployment::RunOnMasters(const Words& command) {
  for (RedisServer* master : Masters()) master->Run(command);
}

SentinelSet::SentinelSet(const RedisOptions& options) : Deployment(2, options) {
  const uint16_t master = fServers[0].Port();
  fServers[1].Run({"REPLICAOF", "127.0.0.1", std::to_string(master)});
  AwaitSync(fServers[1]);
  std::string config = fmt::format(
      "sentinel monitor cms 127.0.0.1 {} 2\nsentinel down-after-milliseconds cms 1000\n"
      "sentinel failover-timeout cms 3000\n",
      master);
  if (!options.password.empty()) config += fmt::format("sentinel auth-pass cms \"{}\"\n", options.password);
  for (int i = 0; i < 3; ++i)
    fSentinels.emplace_back(RedisOptions{config, SentinelPassword(), options.tls, true});
  for (RedisServer& sentinel : fSentinels) {
    Await("the Sentinels to meet",
          [&] { return sentinel.Info("master0").ends_with("slaves=1,sentinels=3"); });
  }
}

std::string SentinelSet::SentinelPassword() const {
  return fOptions.password.empty() ? "" : "sentinel-" + fOptions.password;
}

std::string SentinelSet::Location() const {
  Words addresses;
  for (const RedisServer& sentinel : fSentinels) addresses.push_back(sentinel.Address());
  return fmt::format("sentinel: {{master: cms, addresses: [\"{}\"], tls: {}{}}}",
                     fmt::join(addresses, "\", \""), fOptions.tls != nullptr,
                     fOptions.password.empty() ? "" : ", password: \"" + SentinelPassword() + "\"");
}

std::vector<RedisServer*> SentinelSet::Masters() {
  const Words address = fSentinels.back().Run({"SENTINEL", "get-master-addr-by-name", "cms"}).Texts();
  return {&AtPort(fServers, std::stoi(address.at(1)))};
}

void SentinelSet::Failover() {
  const std::vector<RedisServer*> before = Masters();
  Await("a failover", [&] {
    if (Masters() != before) return true;
    fSentinels.back().Try({"SENTINEL", "FAILOVER", "cms"});  // refused while one is under way
    return false;
  });
}

void SentinelSet::TolerateStalls() {
  for (RedisServer& sentinel : fSentinels)
    sentinel.Run({"SENTINEL", "SET", "cms", "down-after-milliseconds", "60000"});
}

RedisCluster::RedisCluster(const RedisOptions& options, bool replicas)
    : Deployment(replicas ? 2 * kClusterMasters : kClusterMasters, AsClusterNode(options)) {
  for (int i = 0; i < kClusterMasters; ++i) {
    Words command = {"CLUSTER", "ADDSLOTS"};
    for (int slot = kSlots * i / kClusterMasters; slot < kSlots * (i + 1) / kClusterMasters; ++slot) {
      command.push_back(std::to_string(slot));
    }
    fServers[i].Run(command);
    fServers[i].Run({"CLUSTER", "SET-CONFIG-EPOCH", std::to_string(i + 1)});
  }
  for (size_t i = 0; i < fServers.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      fServers[i].Run({"CLUSTER", "MEET", "127.0.0.1", std::to_string(fServers[j].Port())});
    }
  }
  for (size_t i = kClusterMasters; i < fServers.size(); ++i) {
    const Words replicate = {"CLUSTER", "REPLICATE", IdOf(fServers[i - kClusterMasters])};
    Await("the nodes to meet", [&] { return !fServers[i].Try(replicate).error; });
    AwaitSync(fServers[i]);
    for (RedisServer& other : fServers) {
      Await("news of a replica", [&] {
        return other.Try({"CLUSTER", "REPLICAS", replicate[2]}).items.size() == 1;
      });
    }
  }
  AwaitHealthy();
}

void RedisCluster::AwaitHealthy() {
  for (RedisServer& node : fServers) {
    Await("a healthy Cluster", [&] {
      if (!node.IsRunning()) return true;
      const std::string info = node.Run({"CLUSTER", "INFO"}).text;
      return info.find("cluster_state:ok") != std::string::npos &&
             info.find("cluster_slots_ok:16384") != std::string::npos;
    });
  }
}

void RedisCluster::TolerateStalls() {
  for (RedisServer& node : fServers) node.Run({"CONFIG", "SET", "cluster-node-timeout", "60000"});
  AwaitHealthy();
}

RedisServer& RedisCluster::AnyRunning() { return *std::ranges::find_if(fServers, &RedisServer::IsRunning); }

int RedisCluster::SlotOf(const std::string& key) {
  return static_cast<int>(AnyRunning().Run({"CLUSTER", "KEYSLOT", key}).integer);
}

RedisServer& RedisCluster::MasterOf(const std::string& key) {
  const int slot = SlotOf(key);
  for (RedisServer* master : Masters()) {
    const std::string id = IdOf(*master);
    for (const RedisReply& range : master->Run({"CLUSTER", "SLOTS"}).items) {
      const bool within = range.items[0].integer <= slot && slot <= range.items[1].integer;
      if (within && range.items[2].items[2].text == id) return *master;
    }
  }
  throw std::runtime_error("no master has " + key);
}

void RedisCluster::MoveSlot(int slot, RedisServer& from, RedisServer& to) {
  BeginMove(slot, from, to);
  EndMove(slot, from, to);
}

void RedisCluster::BeginMove(int slot, RedisServer& from, RedisServer& to) {
  to.Run({"CLUSTER", "SETSLOT", std::to_string(slot), "IMPORTING", IdOf(from)});
  from.Run({"CLUSTER", "SETSLOT", std::to_string(slot), "MIGRATING", IdOf(to)});
}

bool RedisCluster::MoveKeys(int slot, RedisServer& from, RedisServer& to, int count) {
  const Words keys =
      from.Run({"CLUSTER", "GETKEYSINSLOT", std::to_string(slot), std::to_string(count)}).Texts();
  for (const std::string& key : keys) {
    Words command = {"MIGRATE", "127.0.0.1", std::to_string(to.Port()), key, "0", "10000", "REPLACE"};
    if (!fOptions.password.empty()) command.insert(command.end(), {"AUTH", fOptions.password});
    from.Run(command);
  }
  return !keys.empty();
}

void RedisCluster::EndMove(int slot, RedisServer& from, RedisServer& to) {
  while (MoveKeys(slot, from, to, 100)) {
  }
  const Words assign = {"CLUSTER", "SETSLOT", std::to_string(slot), "NODE", IdOf(to)};
  to.Run(assign);
  from.Run(assign);
  RunOnMasters(assign);
}

}  // namespace easy::test
