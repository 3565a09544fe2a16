// The `call` command: one role on a running server, from the command line.
#pragma once

#include <string>
#include <vector>

#include "streaming_stub/host/Module.h"

namespace easy::stub {

// Every role with its fields and help.
std::string ListRoles(const Module& module);

// Calls the server that `settings` describe, with `fields` as FIELD=VALUE, and gives the result as JSON.
// A mistake in the role or the fields is kInvalid.
Result<std::string> CallServer(const Module& module, const Settings& settings, const std::string& role,
                               const std::vector<std::string>& fields);

}  // namespace easy::stub
