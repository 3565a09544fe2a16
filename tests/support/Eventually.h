#pragma once

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <string>
#include <thread>

#include "os/Clock.h"

// For those who include GoogleTest.
#define EXPECT_EVENTUALLY(condition) EXPECT_TRUE(Eventually([&] { return condition; }))
#define ASSERT_EVENTUALLY(condition) ASSERT_TRUE(Eventually([&] { return condition; }))
#define EXPECT_THROUGHOUT(span, condition) EXPECT_TRUE(Always([&] { return condition; }, span))

namespace easy::test {

using namespace std::chrono_literals;

// Long enough for an overloaded machine. Only a test that fails waits it out.
constexpr Milliseconds kPatience = 30s;

// Whether `condition` becomes true within `limit`.
template <typename Condition>
[[nodiscard]] bool Eventually(Condition condition, Milliseconds limit = kPatience) {
  const TimePoint deadline = Now() + limit;
  for (Milliseconds pause = 1ms; !condition(); pause = std::min(pause * 2, 20ms)) {
    if (Now() > deadline) return false;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

// Whether `condition` stays true for all of `span`.
template <typename Condition>
[[nodiscard]] bool Always(Condition condition, Milliseconds span) {
  return !Eventually([&] { return !condition(); }, span);
}

// For setting up: throws if `condition` does not become true.
template <typename Condition>
void Await(const std::string& what, Condition condition) {
  if (!Eventually(condition)) throw std::runtime_error("gave up waiting for " + what);
}

}  // namespace easy::test
