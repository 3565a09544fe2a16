#pragma once

#include <string>

#include "streaming_stub/host/Module.h"

namespace easy::stub {

// The manual's page of roles, docs/roles.md.
std::string RoleReference(const Module& module);

}  // namespace easy::stub
