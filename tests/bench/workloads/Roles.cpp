// Every role, through the C ABI in both its forms and through HTTP, on one server and on a Cluster.
#include <nlohmann/json.hpp>
#include <span>

#include "streaming_stub/api/RoleJson.h"
#include "tests/bench/fleet/MockNode.h"
#include "tests/bench/fleet/Repertoire.h"
#include "tests/bench/harness/Bench.h"
#include "tests/bench/harness/Calls.h"
#include "tests/bench/harness/Verdict.h"
#include "tests/support/Deployment.h"

namespace easy::bench {
namespace {

constexpr std::string_view kDispatch = "dispatch";
constexpr std::string_view kBlocking = "blocking";
constexpr std::string_view kHttp = "http";

// Nothing may lapse between the acts, and large calls wait behind each other.
constexpr const char* kTimeout = "timeout: 10s";
constexpr const char* kSettings =
    "node_ttl: 1m\ncommand_timeout: 10s\nviewing: {token_key: 91c4e07ab35d48f2a6e1b0d97c3f5284}\n";

using Texts = std::vector<std::string>;

struct Row {
  std::string name;
  std::vector<std::pair<std::string_view, Sample>> ways;

  double Worst() const {
    double worst = 0;
    for (const auto& [way, cost] : ways)
      worst = std::max(worst, cost.ownMicroseconds + cost.redisMicroseconds);
    return worst;
  }
};

// A new Redis with a streaming_stub on it, which holds a device, and a module of our own unless `way` is
// HTTP.
class Stage {
 public:
  Stage(std::unique_ptr<test::Deployment> redis, std::string_view way)
      : fRedis(std::move(redis)), fWay(way), fServer(fRedis->Yaml(kTimeout) + kSettings, fNode.Settings()) {
    test::Await("the camera",
                [this] { return fServer.Call("ListDevices").find("cam1") != std::string::npos; });
    fModule.Send(QTSS_Register_Role, nullptr, nullptr, [this](const void* result) {
      const auto& module = *static_cast<const QTSS_Register_Result*>(result);
      fRoles = {module.roles, module.role_count};
    });
    if (way == kHttp) return;
    const auto started = fModule.Initialize(fRedis->Yaml(kTimeout) + kSettings + MockNode::Catalogue(),
                                            {.stateDir = fFolder.Path()});
    Require(started.Ok(), "{}", started.message);
    fModule.AwaitReady();
  }

  // A line for each role that no act calls.
  std::string LeftOut(const std::vector<Act>& acts) const {
    std::string lines;
    for (const Easy_RoleInfo* role : fRoles) {
      if (std::ranges::count(acts, role->name, &Act::role) == 0)
        lines += fmt::format("\n    no act calls {}", role->name);
    }
    return lines;
  }

  // Every call must succeed. Writing a result out would be charged to the call, so only those of the
  // first tenth are looked into, and they are not timed.
  Sample Play(const Act& act) {
    const auto role =
        std::ranges::find_if(fRoles, [&](const auto* known) { return known->name == act.role; });
    Require(role != fRoles.end(), "there is no such role");
    const size_t untimed = 1 + act.calls / 10;
    Texts inputs;
    for (size_t i = 0; i < act.calls; ++i) inputs.push_back(Fill(act.input, i));
    Texts results(act.keep.empty() ? untimed : act.calls);
    const Driver driver =
        fWay == kHttp ? ThroughHttp(act, inputs, results) : ThroughAbi(**role, inputs, results);
    const auto isRight = [&](size_t i) { return results[i].find(Fill(act.answer, i)) != std::string::npos; };

    // What such a role lists may be written a moment after the call that caused it.
    if (act.role.starts_with("List")) test::Await("its list", [&] { return Succeeds(driver) && isRight(0); });
    driver({.count = untimed});
    const Sample sample = Time(driver, {.first = untimed, .count = act.calls - untimed});
    for (size_t i = 0; i < results.size(); ++i) Require(isRight(i), "wrong answer: {:.500}", results[i]);
    if (act.keep.empty()) return sample;
    for (std::string& result : results) result = stub::DumpJson(stub::ParseJson(result)->at(act.keep));
    fKept = std::move(results);
    return sample;
  }

  // What players and media nodes ask of the server.
  std::vector<std::pair<std::string, Sample>> PlayViewers() {
    constexpr size_t kViewers = 1000;
    constexpr size_t kPlayers = 4;
    std::vector<Viewer> viewers;
    for (size_t i = 0; i < kViewers; ++i) viewers.emplace_back(fServer, i, i % MockNode::kLive);
    const auto ask = [&](std::string_view protocol) {
      Texts questions;
      for (const Viewer& viewer : viewers) questions.push_back(viewer.Question(protocol));
      const Requests requests{[&](size_t i) -> std::string_view { return questions[i]; },
                              [](size_t, std::string_view) { return true; }};
      return Time(OverHttp(fServer.Port(), requests), {.count = kViewers});
    };
    return {{"RTSP redirect",
             Time(OnThreads(kPlayers, [&](size_t i) { viewers[i].OpenRtsp(); }), {.count = kViewers})},
            {"HLS redirect",
             Time(OnThreads(kPlayers, [&](size_t i) { viewers[i].OpenHls(); }), {.count = kViewers})},
            {"Auth callback, new playback", ask("hls")},
            {"Auth callback, next segment", ask("hls")}};
  }

 private:
  static bool Succeeds(const Driver& driver) {
    try {
      return driver({.count = 1}).operations == 1;
    } catch (const std::runtime_error&) {
      return false;
    }
  }

  std::string Fill(std::string_view pattern, size_t call) const {
    std::string text;
    for (const char c : pattern) {
      if (c == '#') text += std::to_string(Act::kFirstNumber + call);
      if (c == '$') text += fKept.at(call);
      if (c != '#' && c != '$') text += c;
    }
    return text;
  }

  Sample Time(const Driver& driver, const Plan& plan) {
    return Measure(driver, plan, fRedis->Masters(), fWay == kHttp ? fServer.Process().Pid() : getpid());
  }

  Driver ThroughHttp(const Act& act, Texts& inputs, Texts& results) const {
    for (std::string& input : inputs) input = HttpServer::Post(act.role, input);
    const auto note = [&results](size_t i, std::string_view body) {
      if (i < results.size()) results[i] = body;
      return true;
    };
    return OverHttp(fServer.Port(), {[&inputs](size_t i) -> std::string_view { return inputs[i]; }, note});
  }

  Driver ThroughAbi(const Easy_RoleInfo& role, const Texts& inputs, Texts& results) const {
    const auto prepared = std::make_shared<std::deque<std::pair<stub::Json, stub::RoleParams>>>();
    for (const std::string& input : inputs) {
      auto& [json, params] = prepared->emplace_back(stub::Json::parse(input), stub::RoleParams());
      Result<stub::RoleParams> read = stub::RoleParams::Read(role.params, json);
      Require(read.Ok(), "{}", read.GetStatus().Message());
      params = std::move(*read);
    }
    const auto note = [&role, &results](size_t i, const void* result) {
      if (i < results.size()) results[i] = stub::ResultToJson(role.result, result);
      return true;
    };
    const Calls calls{role.code, [prepared](size_t i) { return (*prepared)[i].second.Get(); }, note};
    return fWay == kDispatch ? Dispatching(fModule.Abi(), calls) : Blocking(fModule.Abi(), 1, calls);
  }

  const std::unique_ptr<test::Deployment> fRedis;
  const std::string_view fWay;
  const MockNode fNode;
  HttpServer fServer;
  const test::ChildProcess fCamera{fServer.Simulator({"--cameras", "1"})};
  const test::TempDir fFolder;
  test::LoadedModule fModule;
  std::span<const Easy_RoleInfo* const> fRoles;
  Texts fKept;
};

void PlayAll(bool onCluster, std::string_view way, std::vector<Row>& rows, std::string& failures) {
  const auto note = [&](std::string name, const Sample& sample) {
    if (onCluster) name += " (Cluster)";
    const auto known = std::ranges::find(rows, name, &Row::name);
    (known != rows.end() ? *known : rows.emplace_back(Row{name})).ways.emplace_back(way, sample);
  };
  using Redis = std::unique_ptr<test::Deployment>;
  Stage stage(
      onCluster
          ? Redis(std::make_unique<test::RedisCluster>(test::RedisOptions{"cluster-node-timeout 15000"}))
          : Redis(std::make_unique<test::SingleServer>()),
      way);
  const std::vector<Act> acts = Repertoire();
  failures += stage.LeftOut(acts);
  for (const Act& act : acts) {
    const std::string name = fmt::format("`{}`{}{}", act.role, act.variant.empty() ? "" : ", ", act.variant);
    try {
      note(name, stage.Play(act));
    } catch (const std::exception& fault) {
      failures += fmt::format("\n    {} by {}: {}", name, way, fault.what());
    }
  }
  if (way != kHttp) return;
  for (const auto& [name, sample] : stage.PlayViewers()) note(name, sample);
}

}  // namespace

void Roles(Bench& bench) {
  std::vector<Row> rows;
  std::string failures;
  for (const std::string_view way : {kDispatch, kBlocking, kHttp}) {
    if (!bench.Asked().Includes(way)) continue;
    PlayAll(false, way, rows, failures);
    if (!bench.Asked().quick) PlayAll(true, way, rows, failures);
  }
  std::ranges::sort(rows, std::greater(), &Row::Worst);
  for (const Row& row : rows) {
    for (const auto& [way, cost] : row.ways) {
      bench.Tabulate(row.name, fmt::format("{}: own µs", way), cost.ownMicroseconds, "");
      bench.Tabulate(row.name, fmt::format("{}: Redis µs", way), cost.redisMicroseconds, "");
    }
  }
  Require(failures.empty(), "{}", failures);
}

}  // namespace easy::bench
