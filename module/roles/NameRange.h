#pragma once

#include <string_view>

#include "module/redis/Args.h"

namespace easy {

// The bounds, for ZRANGE BYLEX, of the names that begin with `prefix` and come after `cursor`.
// Names are UTF-8, which never has the byte FF.
inline Args NameRange(std::string_view prefix, std::string_view cursor) {
  Args bounds;
  cursor < prefix ? bounds.AddJoined({"[", prefix}) : bounds.AddJoined({"(", cursor});
  bounds.AddJoined({"(", prefix, "\xFF"});
  return bounds;
}

}  // namespace easy
