// The small languages inside settings: durations, ${NAME}, and names that were mistyped.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "os/Clock.h"
#include "os/Status.h"

namespace easy {

// A whole number and one of ms, s, m or h.
std::optional<Milliseconds> ParseDuration(std::string_view text);
// In the largest unit that is exact.
std::string FormatDuration(Milliseconds duration);

// Replaces each ${NAME} from the environment, and $${ with ${. A failure is in words to follow a key.
Result<std::string> ExpandEnvironment(std::string_view text);

// The remedy for a name that is not among `known`: "did you mean x?", or else "use one of: x, y".
std::string SuggestName(std::string_view name, const std::vector<std::string>& known);

}  // namespace easy
