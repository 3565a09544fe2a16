#pragma once

#include <functional>
#include <nlohmann/json.hpp>

#include "streaming_stub/api/Json.h"
#include "streaming_stub/host/Module.h"
#include "task/EventThread.h"

namespace easy::stub {

// A role's outcome, with its result as our own API would give it.
struct RoleAnswer {
  QTSS_Error error = QTSS_NoErr;
  std::string message;
  Json result;
};

// Calls a role as our own API would, with the same checks. `done` runs on `thread`, which spares the
// module's thread the reading of the result, or without one on any.
void CallRole(const Module& module, std::string_view role, const Json& params,
              std::function<void(RoleAnswer)> done, EventThread* thread = nullptr);

}  // namespace easy::stub
