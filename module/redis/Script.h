#pragma once

#include <initializer_list>
#include <string_view>

#include "module/redis/Args.h"

namespace easy {

// A Lua script, as the two ways to begin a command that runs it.
struct Script {
  // The source is `parts` joined: shared functions first.
  explicit Script(std::initializer_list<std::string_view> parts);

  Args byDigest;  // EVALSHA <digest>
  Args bySource;  // EVAL <source>
};

}  // namespace easy
