#pragma once

#include <functional>
#include <string>

#include "streaming_stub/host/Module.h"

namespace easy::stub {

constexpr const char* kMetricsType = "text/plain; version=0.0.4; charset=utf-8";

// Gives `done`, on any thread, the module's metrics in Prometheus's text format, or the failure and its
// message.
void GatherMetrics(const Module& module, std::function<void(QTSS_Error, std::string)> done);

}  // namespace easy::stub
