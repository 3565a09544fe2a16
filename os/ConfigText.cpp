#include "os/ConfigText.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

#include "os/Text.h"

namespace easy {
namespace {

struct Unit {
  std::string_view name;
  int64_t milliseconds;
};
constexpr std::array<Unit, 4> kUnits{{{"h", 3'600'000}, {"m", 60'000}, {"s", 1000}, {"ms", 1}}};

bool IsVariableName(std::string_view name) {
  return !name.empty() &&
         std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) || c == '_'; });
}

// Letters to add, drop or change, whatever their case.
size_t EditDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(to[i - 1]));
      diagonal = std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (same ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

std::optional<Milliseconds> ParseDuration(std::string_view text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::optional<int64_t> count = ParseInteger(text.substr(0, digits));
  text.remove_prefix(digits);
  if (text.starts_with(' ')) text.remove_prefix(1);
  const auto* unit = std::ranges::find(kUnits, text, &Unit::name);
  if (!count || unit == kUnits.end() || *count > INT64_MAX / unit->milliseconds) return std::nullopt;
  return Milliseconds(*count * unit->milliseconds);
}

std::string FormatDuration(Milliseconds duration) {
  if (duration.count() == 0) return "0s";
  const auto* unit = std::ranges::find_if(
      kUnits, [&](const Unit& each) { return duration.count() % each.milliseconds == 0; });
  return fmt::format("{}{}", duration.count() / unit->milliseconds, unit->name);
}

Result<std::string> ExpandEnvironment(std::string_view text) {
  std::string expanded;
  while (!text.empty()) {
    if (text.starts_with("$${")) {
      expanded += "${";
      text.remove_prefix(3);
    } else if (text.starts_with("${")) {
      const size_t end = text.find('}');
      const std::string name(text.substr(2, end == std::string_view::npos ? 0 : end - 2));
      if (!IsVariableName(name)) {
        return Status(Status::kInvalid,
                      "has a ${ that does not begin a ${NAME}; write $${ for those two characters");
      }
      const char* value = std::getenv(name.c_str());
      if (value == nullptr || *value == '\0') {
        return Status(
            Status::kInvalid,
            fmt::format("needs the environment variable {}, which is {}; set it, or write the value here",
                        name, value == nullptr ? "not set" : "empty"));
      }
      expanded += value;
      text.remove_prefix(end + 1);
    } else {
      expanded += text.front();
      text.remove_prefix(1);
    }
  }
  return expanded;
}

std::string SuggestName(std::string_view name, const std::vector<std::string>& known) {
  if (known.empty()) return "remove it";
  name = name.substr(0, 64);
  const auto distance = [name](const std::string& each) { return EditDistance(name, each); };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (distance(*nearest) <= (name.size() > 3 ? 2U : 1U)) return fmt::format("did you mean {}?", *nearest);
  return fmt::format("use one of: {}", fmt::join(known, ", "));
}

}  // namespace easy
