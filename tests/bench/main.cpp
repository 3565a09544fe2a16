// easy_bench: runs workloads beside their baselines. A missed target is reported; a wrong answer fails it.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <fstream>

#include "os/File.h"
#include "tests/bench/harness/Bench.h"
#include "tests/bench/harness/Summary.h"
#include "tests/bench/harness/Verdict.h"

namespace easy::bench {

#define WORKLOAD(name, function, when, help) void function(Bench& bench);
#include "tests/bench/Workloads.inc"
#undef WORKLOAD

namespace {

enum When { kByDefault, kWhenNamed };

struct Workload {
  const char* name;
  void (*run)(Bench&);
  When when;
  const char* help;
};

constexpr Workload kWorkloads[] = {
#define WORKLOAD(name, function, when, help) {name, function, when, help},
#include "tests/bench/Workloads.inc"
#undef WORKLOAD
};

void Describe(CLI::App& app, Options& options) {
  std::vector<std::string> names;
  std::string list = "Workloads (those with a * run only when named):\n";
  for (const Workload& workload : kWorkloads) {
    names.emplace_back(workload.name);
    list +=
        fmt::format("{} {:<22}{}\n", workload.when == kWhenNamed ? '*' : ' ', workload.name, workload.help);
  }
  app.footer(list);
  app.add_option("workload", options.workloads, "What to run")->check(CLI::IsMember(names).description(""));
  app.add_flag("--quick", options.quick, "Fewer and shorter rounds");
  app.add_option("--json", options.jsonFile, "Write the results to this file too");
  app.add_option("--chart", options.chartFile, "Draw the ratios against their targets in this SVG file");
  app.add_option("--from", options.earlierJsonFile, "Run nothing, and take the results from this JSON file");
  app.add_option(
      "--only", options.only,
      "Run one contender, such as 'module', or one fault of recovery, way of roles or size of scale");
  app.add_option("--minutes", options.minutes, "How long the soak lasts; 20")->check(CLI::Range(1, 100'000));
  app.add_option("--rounds", options.rounds, "How many rounds")->check(CLI::Range(1, 1000));
  app.add_option("--seconds", options.seconds, "The longest that a flat-out turn, or the outage, lasts")
      ->check(CLI::Range(0.05, 100.0));
}

bool IsChosen(const Workload& workload, const Options& options) {
  if (options.workloads.empty()) return workload.when == kByDefault;
  return std::ranges::count(options.workloads, workload.name) > 0;
}

// Gives whether all went right. What was measured before a failure is still reported.
bool Run(const Workload& workload, const Options& options, WorkloadReport& report) {
  fmt::print("{}: {}\n", workload.name, workload.help);
  std::string failure;
  try {
    Bench bench(options, report);
    workload.run(bench);
    const bool known = std::ranges::count(report.standings, options.only, &Standing::name) > 0;
    Require(options.only.empty() || known || !report.figures.empty(), "it has no '{}'", options.only);
  } catch (const std::exception& fault) {
    failure = fmt::format("  FAILED: {}\n", fault.what());
  }
  fmt::print("{}{}\n", AsTable(report), failure);
  return failure.empty();
}

void Conclude(const Options& options, const std::string& results) {
  fmt::print("{}", Summary(results));
  if (options.chartFile.empty()) return;
  const std::string chart = Chart(results);
  Require((std::ofstream(options.chartFile) << chart << std::flush).good(), "cannot write {}",
          options.chartFile);
}

int RunAll(const Options& options) {
  std::ofstream json;
  if (!options.jsonFile.empty()) json.open(options.jsonFile);
  std::vector<WorkloadReport> reports;
  bool right = true;
  for (const Workload& workload : kWorkloads) {
    if (!json || !IsChosen(workload, options)) continue;
    right &= Run(workload, options, reports.emplace_back(WorkloadReport{workload.name}));
  }
  const std::string results = AsJson(reports);
  if (json.is_open()) json << results << std::flush;
  Require(json.good(), "cannot write {}", options.jsonFile);
  Conclude(options, results);
  return right ? 0 : 1;
}

int RunNothing(const Options& options) {
  const Result<std::string> results = ReadFile(options.earlierJsonFile, size_t{64} << 20);
  Require(results.Ok(), "{}", results.GetStatus().Message());
  Conclude(options, *results);
  return 0;
}

}  // namespace
}  // namespace easy::bench

int main(int argc, char** argv) {
  CLI::App app("Measures EasyRedisModule beside its baselines, on Redis servers of its own.");
  easy::bench::Options options;
  easy::bench::Describe(app, options);
  CLI11_PARSE(app, argc, argv);
  std::signal(SIGPIPE, SIG_IGN);  // hiredis would raise it if a server died
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    return options.earlierJsonFile.empty() ? easy::bench::RunAll(options) : easy::bench::RunNothing(options);
  } catch (const std::exception& fault) {
    fmt::print(stderr, "{}\n", fault.what());
    return 1;
  }
}
