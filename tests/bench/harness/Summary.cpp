#include "tests/bench/harness/Summary.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "tests/bench/harness/Markdown.h"
#include "tests/bench/harness/Verdict.h"

namespace easy::bench {
namespace {

using Json = nlohmann::json;

struct Comparison {
  std::string workload;
  std::string baseline;
  double ratio;
  double target;  // 0 if it has none
  Json ours;

  bool Misses() const { return ratio < target; }
};

std::vector<Comparison> Comparisons(const std::string& results) {
  const auto isName = [](const std::string& name) {
    return std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) || c == '_'; });
  };
  std::vector<Comparison> comparisons;
  for (const Json& entry : Json::parse(results)) {
    if (!entry.contains("ratio") || entry.at("baseline") == "locked_connection") continue;
    const Json& target = entry.at("target");
    const Comparison& read =
        comparisons.emplace_back(Comparison{entry.at("workload"), entry.at("baseline"), entry.at("ratio"),
                                            target.is_null() ? 0 : target.get<double>(), entry.at("ours")});
    Require(isName(read.workload + read.baseline) && read.ratio > 0, "these are not results of easy_bench");
  }
  return comparisons;
}

std::string Cell(const Comparison& comparison) {
  const std::string ratio =
      fmt::format("{0}{1}×{0}", comparison.Misses() ? "**" : "", Rounded(comparison.ratio));
  return comparison.target == 0 ? ratio : fmt::format("{} ({})", ratio, comparison.target);
}

// It has a background of its own, so that it reads on any page whichever scheme the browser prefers.
constexpr std::string_view kChartHead =
    R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" width="{0}" height="{1}"
 role="img" font-family="system-ui, sans-serif" font-size="13">
<title>How many times better the module is than each baseline, against its target</title>
<style>
.page {{fill: #fff}} text, .target {{fill: #1f2328}} .grid {{fill: #d1d9e0}} .met {{fill: #54aeff}} .missed {{fill: #f0883e}}
@media (prefers-color-scheme: dark) {{
.page {{fill: #0d1117}} text, .target {{fill: #e6edf3}} .grid {{fill: #3d444d}} .met {{fill: #1f6feb}} .missed {{fill: #db6d28}}
}}
</style>
<rect class="page" width="100%" height="100%" rx="6"/>
)";

// In pixels.
constexpr double kWidth = 860;
constexpr double kTop = 66;
constexpr double kRow = 22;
constexpr double kTie = 340;  // where a ratio of 1 is
constexpr double kDecade = 118;
constexpr double kFigures = 710;

double Place(double ratio) { return std::clamp(kTie + kDecade * std::log10(ratio), kTie - 60, kFigures - 6); }

std::string Box(std::string_view style, double x, double y, double width, double height) {
  return fmt::format(R"(<rect class="{}" x="{:.1f}" y="{}" width="{:.1f}" height="{}"/>{})", style, x, y,
                     width, height, '\n');
}

std::string Label(double x, double y, std::string_view text, std::string_view attributes = "") {
  return fmt::format("<text x=\"{:.1f}\" y=\"{}\"{}>{}</text>\n", x, y, attributes, text);
}

std::string Legend() {
  return Label(16, 26, "Times better than the baseline (log scale)", R"( font-weight="600")") +
         Box("met", 470, 15, 14, 14) + Label(490, 26, "meets its target") + Box("missed", 620, 15, 14, 14) +
         Label(640, 26, "misses it") + Box("target", 730, 12, 2, 20) + Label(740, 26, "target");
}

std::string Bar(const Comparison& comparison, double y) {
  const double end = Place(comparison.ratio);
  const bool misses = comparison.Misses();
  const std::string figures = fmt::format("{}×, target {}", Rounded(comparison.ratio), comparison.target);
  return Label(184, y + 15, comparison.baseline) +
         Box(misses ? "missed" : "met", std::min(kTie, end), y + 4, std::max(std::abs(end - kTie), 2.0), 14) +
         Box("target", Place(comparison.target) - 1, y + 1, 2, 20) +
         Label(kFigures, y + 15, figures, misses ? R"( font-weight="700")" : "");
}

}  // namespace

std::string Summary(const std::string& results) {
  std::vector<Cells> rows{{"Workload", "Calls a second", "Redis commands", "Redis µs", "Own µs", "p50 µs",
                           "p99 µs", "`classic_pool`", "`boost_redis`", "Other"}};
  for (const Comparison& comparison : Comparisons(results)) {
    const std::string workload = '`' + comparison.workload + '`';
    if (rows.back()[0] != workload) {
      rows.push_back({workload});
      for (const char* name : {"ops_per_s", "redis_commands_per_op", "redis_cpu_us_per_op",
                               "own_cpu_us_per_op", "p50_us", "p99_us"}) {
        rows.back().push_back(Rounded(comparison.ours.at(name)));
      }
      rows.back().resize(rows[0].size());
    }
    const std::string baseline = '`' + comparison.baseline + '`';
    const size_t column = std::ranges::find(rows[0], baseline) - rows[0].begin();
    if (column < rows[0].size()) {
      rows.back()[column] = Cell(comparison);
    } else {
      rows.back().back() = baseline + ' ' + Cell(comparison);
    }
  }
  return Markdown(rows);
}

std::string Chart(const std::string& results) {
  std::vector<Comparison> bars = Comparisons(results);
  std::erase_if(bars, [](const Comparison& comparison) { return comparison.target == 0; });
  Require(!bars.empty(), "there is no ratio with a target to draw");
  const double height = kRow * static_cast<double>(bars.size());
  std::string svg = fmt::format(kChartHead, kWidth, kTop + height + 14) + Legend();
  for (const double ratio : {1, 10, 100, 1000}) {
    svg += Box("grid", Place(ratio), kTop - 4, 1, height + 8);
    svg +=
        Label(Place(ratio), kTop - 10, ratio == 1 ? "tie" : Rounded(ratio) + "×", R"( text-anchor="middle")");
  }
  for (size_t i = 0; i < bars.size(); ++i) {
    const double y = kTop + kRow * static_cast<double>(i);
    if (i == 0 || bars[i].workload != bars[i - 1].workload)
      svg += Label(16, y + 15, bars[i].workload, R"( font-weight="600")");
    svg += Bar(bars[i], y);
  }
  return svg + "</svg>\n";
}

}  // namespace easy::bench
