#pragma once

#include <string>

#include "streaming_stub/host/Module.h"

namespace easy::stub {

// The HTTP API as an OpenAPI 3.0 document.
std::string DescribeApi(const Module& module);

}  // namespace easy::stub
