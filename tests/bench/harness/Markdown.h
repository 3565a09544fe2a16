#pragma once

#include <string>
#include <vector>

namespace easy::bench {

using Cells = std::vector<std::string>;

// A table whose first row is its head, padded so that it reads in a terminal too. Empty if that is all.
std::string Markdown(std::vector<Cells> rows);

// To three digits, as "0.036", "17.2" or "1,710,000".
std::string Rounded(double value);

}  // namespace easy::bench
