// The only part of tests/support that needs GoogleTest, and so only a header.
#pragma once

#include <gmock/gmock.h>

#include "tests/support/FaultProxy.h"
#include "tests/support/Fleet.h"
#include "tests/support/Ledger.h"

#define EXPECT_OK(outcome) EXPECT_EQ(outcome, QTSS_NoErr)
#define ASSERT_OK(outcome) ASSERT_EQ(outcome, QTSS_NoErr)

namespace easy::test {

using testing::AllOf;
using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

// For tests that are not about deadlines, so that a busy machine cannot fail them.
inline const std::string kLongTimeout = "timeout: 20s";

// Owns a test's Redis, proxy and module instances, each made when first asked for.
class ModuleTest : public testing::Test {
 protected:
  void TearDown() override {
    for (const LoadedModule& module : fModules) {
      if (HasFailure()) std::cout << "Log: " << testing::PrintToString(module.Log()) << "\n";
    }
    if (fProxy) fProxy->SetRule(nullptr);
  }

  template <typename Topology, typename... More>
  Topology& Deploy(const RedisOptions& options = {}, More... more) {
    fRedis = std::make_unique<Topology>(options, more...);
    return static_cast<Topology&>(*fRedis);
  }
  Deployment& Redis() { return fRedis ? *fRedis : Deploy<SingleServer>(); }
  RedisServer& Server() { return Redis().Servers().front(); }
  FaultProxy& Proxy() { return fProxy ? *fProxy : fProxy.emplace(Server().Port()); }
  const Certificates& Tls() { return fTls ? *fTls : fTls.emplace(); }

  // An initialised instance. The Start calls wait until it is ready, too.
  LoadedModule& Load(const std::string& yaml, const HostOptions& host = {}) {
    return fModules.emplace_back(yaml, host);
  }
  LoadedModule& StartWith(const std::string& yaml, const HostOptions& host = {}) {
    Load(yaml, host).AwaitReady();
    return fModules.back();
  }
  LoadedModule& Start(const std::string& settings = "", const HostOptions& host = {}) {
    return StartWith(Redis().Yaml(kLongTimeout) + settings, host);
  }

  std::string Field(const std::string& key, const std::string& field) {
    return Redis().Run({"HGET", key, field}).text;
  }
  bool Exists(const std::string& key) { return Redis().Run({"EXISTS", key}).integer == 1; }
  Milliseconds TtlOf(const std::string& key) { return Milliseconds(Redis().Run({"PTTL", key}).integer); }

  // Reports media nodes that differ only in name and load.
  static void Report(LoadedModule& module, const std::map<std::string, int64_t>& loads) {
    for (const auto& [node, load] : loads) EXPECT_OK(module.SetMediaNode({.node = node, .load = load}));
  }
  // The node that has channel 1 of the device, or nothing if it is not live.
  static std::string LiveNode(LoadedModule& module, const std::string& serial) {
    const Answer<Route> route = module.GetAssociatedDarwin(serial);
    return route->isOn ? route->node : "";
  }
  // Waits until the module is not ready, for a reason that matches the regular expression.
  static void ExpectCause(LoadedModule& module, const std::string& cause) {
    EXPECT_EVENTUALLY(testing::Value(module.GetStatus().reason, ContainsRegex(cause)))
        << "wanted " << cause << ", not: " << module.GetStatus().reason;
    EXPECT_FALSE(module.GetStatus().ready);
  }

 private:
  std::optional<Certificates> fTls;
  std::unique_ptr<Deployment> fRedis;
  std::optional<FaultProxy> fProxy;
  std::deque<LoadedModule> fModules;
};

// The same, once for each topology that the suite is instantiated with: "single", "sentinel" or "cluster".
class TopologyTest : public ModuleTest, public testing::WithParamInterface<std::string> {
 public:
  static std::string Name(const testing::TestParamInfo<std::string>& info) { return info.param; }

 protected:
  Deployment& DeployTopology(const RedisOptions& options = {}) {
    if (GetParam() == "sentinel") return Deploy<SentinelSet>(options);
    if (GetParam() == "cluster") return Deploy<RedisCluster>(options);
    return Deploy<SingleServer>(options);
  }
};

}  // namespace easy::test
