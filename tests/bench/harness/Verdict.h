#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace easy::bench {

// Something optional is not installed. The run says so and goes on; any other exception fails it.
struct Unavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Fails the run unless `condition` holds: a figure for wrong answers is worth nothing.
template <typename... Args>
void Require(bool condition, fmt::format_string<Args...> problem, Args&&... args) {
  if (!condition) throw std::runtime_error(fmt::format(problem, std::forward<Args>(args)...));
}

}  // namespace easy::bench
