#include "tests/bench/harness/Markdown.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace easy::bench {

std::string Markdown(std::vector<Cells> rows) {
  if (rows.size() < 2) return "";
  std::vector<size_t> widths(rows[0].size(), 3);
  for (Cells& row : rows) {
    row.resize(widths.size());
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  Cells rule;
  for (const size_t width : widths) rule.push_back(std::string(width - 1, '-') + (rule.empty() ? '-' : ':'));
  rows.insert(rows.begin() + 1, rule);
  std::string table = "\n";
  for (const Cells& row : rows) {
    table += fmt::format("| {:<{}} |", row[0], widths[0]);
    for (size_t i = 1; i < row.size(); ++i) table += fmt::format(" {:>{}} |", row[i], widths[i]);
    table += '\n';
  }
  return table;
}

std::string Rounded(double value) {
  if (value < -0.0005) return fmt::format("-{}", Rounded(-value));
  if (value < 1) return fmt::format("{:.2g}", std::round(std::abs(value) * 1000) / 1000);
  std::string text = fmt::format("{}", std::stod(fmt::format("{:.3g}", value)));
  for (size_t end = std::min(text.find('.'), text.size()); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

}  // namespace easy::bench
