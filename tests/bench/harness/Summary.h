// What docs/performance.md shows of a run, made from its JSON. Both throw if `results` is anything else.
#pragma once

#include <string>

namespace easy::bench {

// A Markdown table with a row for each workload that has a baseline.
std::string Summary(const std::string& results);

// An SVG with a bar for each ratio that has a target.
std::string Chart(const std::string& results);

}  // namespace easy::bench
