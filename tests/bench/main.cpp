// easy_bench: runs workloads beside their baselines. A missed target is reported; a wrong answer fails it.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <fstream>

#include "tests/bench/harness/Bench.h"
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
  app.add_option("--only", options.only, "Run one contender, such as 'module', or one fault of recovery");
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

int RunAll(const Options& options) {
  std::ofstream json;
  if (!options.jsonFile.empty()) json.open(options.jsonFile);
  std::vector<WorkloadReport> reports;
  bool right = true;
  for (const Workload& workload : kWorkloads) {
    if (!json || !IsChosen(workload, options)) continue;
    right &= Run(workload, options, reports.emplace_back(WorkloadReport{workload.name}));
  }
  if (json.is_open()) json << AsJson(reports) << std::flush;
  if (!json) fmt::print(stderr, "cannot write {}\n", options.jsonFile);
  return right && json ? 0 : 1;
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
  return easy::bench::RunAll(options);
}
