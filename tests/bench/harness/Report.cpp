#include "tests/bench/harness/Report.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "tests/bench/harness/Markdown.h"

namespace easy::bench {
namespace {

using Json = nlohmann::ordered_json;

struct Column {
  double Sample::*value;
  const char* heading;
  const char* jsonName;
  int decimals;
};

constexpr std::array<Column, 6> kColumns{{
    {&Sample::perSecond, "ops/s", "ops_per_s", 0},
    {&Sample::redisCommands, "commands/op", "redis_commands_per_op", 3},
    {&Sample::redisMicroseconds, "Redis us/op", "redis_cpu_us_per_op", 3},
    {&Sample::ownMicroseconds, "own us/op", "own_cpu_us_per_op", 2},
    {&Sample::p50Microseconds, "p50 us", "p50_us", 1},
    {&Sample::p99Microseconds, "p99 us", "p99_us", 1},
}};

double MedianOf(const Standing& standing, double Sample::*value) {
  std::vector<double> values;
  for (const Sample& sample : standing.samples) values.push_back(sample.*value);
  return Median(std::move(values));
}

// How many times better the module did, if this is a baseline and both took part.
std::optional<double> Ratio(const WorkloadReport& report, const Standing& baseline) {
  const Standing& module = report.standings.front();
  if (&baseline == &module || module.samples.empty() || baseline.samples.empty()) return std::nullopt;
  if (!report.byRedisCpu)
    return MedianOf(module, &Sample::perSecond) / MedianOf(baseline, &Sample::perSecond);
  return MedianOf(baseline, &Sample::redisMicroseconds) / MedianOf(module, &Sample::redisMicroseconds);
}

std::string Row(const WorkloadReport& report, const Standing& standing) {
  std::string row = fmt::format("  {:<18}", standing.name);
  if (!standing.absence.empty()) return row + " left out: " + standing.absence + "\n";
  if (standing.samples.empty()) return "";
  for (const Column& column : kColumns) {
    row += fmt::format("{:>12.{}f}", MedianOf(standing, column.value), column.decimals);
  }
  if (const std::optional<double> ratio = Ratio(report, standing)) {
    row += fmt::format("{:>10.2f}x", *ratio);
    const char* verdict = *ratio >= standing.target ? "met" : "MISSED";
    if (standing.target != 0) row += fmt::format("  target {}x {}", standing.target, verdict);
  }
  return row + "\n";
}

// The median, in bold if any value is past the limit.
std::string Cell(const Figure& figure) {
  const std::string text =
      Rounded(Median(figure.values)) + (figure.unit.empty() || figure.unit == "×" ? "" : " ") + figure.unit;
  return figure.limit != 0 && std::ranges::max(figure.values) > figure.limit ? "**" + text + "**" : text;
}

std::string List(const std::vector<Figure>& figures) {
  std::vector<Cells> rows{{"", "Median", "Highest", "Limit"}};
  for (const Figure& figure : figures) {
    if (!figure.column.empty()) continue;
    rows.push_back({figure.name, Cell(figure), Rounded(std::ranges::max(figure.values)),
                    figure.limit != 0 ? Rounded(figure.limit) : ""});
  }
  return Markdown(rows);
}

std::string Grid(const std::vector<Figure>& figures) {
  std::vector<Cells> rows{{""}};
  for (const Figure& figure : figures) {
    if (figure.column.empty()) continue;
    const size_t column = std::ranges::find(rows[0], figure.column) - rows[0].begin();
    if (column == rows[0].size()) rows[0].push_back(figure.column);
    const auto known = std::ranges::find(rows, figure.name, [](const Cells& row) { return row[0]; });
    Cells& row = known != rows.end() ? *known : rows.emplace_back(Cells{figure.name});
    row.resize(rows[0].size());
    row[column] = Cell(figure);
  }
  return Markdown(rows);
}

Json Medians(const Standing& standing) {
  Json medians;
  for (const Column& column : kColumns) medians[column.jsonName] = MedianOf(standing, column.value);
  return medians;
}

Json Entry(const WorkloadReport& report, const Standing& baseline, double ratio) {
  return {{"workload", report.workload},
          {"baseline", baseline.name},
          {"ratio", ratio},
          {"target", baseline.target != 0 ? Json(baseline.target) : Json()},
          {"rounds", baseline.samples.size()},
          {"ours", Medians(report.standings.front())},
          {"theirs", Medians(baseline)}};
}

Json Entry(const WorkloadReport& report, const Figure& figure) {
  Json entry = {{"workload", report.workload}, {"figure", figure.name}, {"unit", figure.unit}};
  if (!figure.column.empty()) entry["column"] = figure.column;
  entry["median"] = Median(figure.values);
  entry["values"] = figure.values;
  if (figure.limit != 0) entry["limit"] = figure.limit;
  return entry;
}

}  // namespace

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

std::string AsTable(const WorkloadReport& report) {
  std::string table;
  if (!report.standings.empty()) {
    table += std::string(20, ' ');
    for (const Column& column : kColumns) table += fmt::format("{:>12}", column.heading);
    table += report.byRedisCpu ? "      ratio of Redis CPU\n" : "      ratio\n";
  }
  for (const Standing& standing : report.standings) table += Row(report, standing);
  return table + Grid(report.figures) + List(report.figures);
}

std::string AsJson(const std::vector<WorkloadReport>& reports) {
  Json list = Json::array();
  for (const WorkloadReport& report : reports) {
    for (const Standing& standing : report.standings) {
      if (const auto ratio = Ratio(report, standing)) list.push_back(Entry(report, standing, *ratio));
    }
    for (const Figure& figure : report.figures) list.push_back(Entry(report, figure));
  }
  return list.dump(2) + "\n";
}

}  // namespace easy::bench
