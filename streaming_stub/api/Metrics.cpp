#include "streaming_stub/api/Metrics.h"

#include <prometheus/text_serializer.h>

#include <algorithm>
#include <limits>

#include "EasyViews.h"
#include "streaming_stub/api/Failure.h"

namespace easy::stub {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricType;
using Labels = std::vector<ClientMetric::Label>;

// A scrape in the making. Every label's value is from a list in the code, and none from a user.
class Page {
 public:
  void Gauge(const char* name, const char* help, int64_t value, Labels labels = {}) {
    Add(MetricType::Gauge, name, help, std::move(labels)).gauge.value = static_cast<double>(value);
  }
  void Counter(const char* name, const char* help, int64_t value, Labels labels = {}) {
    Add(MetricType::Counter, name, help, std::move(labels)).counter.value = static_cast<double>(value);
  }
  ClientMetric& Add(MetricType type, const char* name, const char* help, Labels labels) {
    const std::string whole = std::string("easyredis_") + name;
    auto family = std::ranges::find(fFamilies, whole, &prometheus::MetricFamily::name);
    if (family == fFamilies.end()) family = fFamilies.insert(family, {whole, help, type});
    return family->metric.emplace_back(ClientMetric{.label = std::move(labels)});
  }

  std::string Print() const { return prometheus::TextSerializer().Serialize(fFamilies); }

 private:
  std::vector<prometheus::MetricFamily> fFamilies;
};

double Seconds(int64_t microseconds) { return static_cast<double>(microseconds) / 1e6; }

void AddStatus(Page& page, const Easy_Status_Result& status) {
  page.Gauge("redis_ready", "Whether Redis is within reach and takes writes.", status.ready);
  page.Gauge("redis_warning", "Whether /readyz names something to put right.", status.warning.size > 0);
  page.Gauge("redis_tracking", "Whether Redis tells of changes, so that memory may answer.", status.tracking);
  page.Gauge("redis_masters", "Redis masters in use.", status.masters);
  page.Counter("redis_connection_attempts_total", "Attempts to connect to Redis.", status.connects);
  const char* handlers = "Connections in the pools.";
  page.Gauge("pool_handlers", handlers, status.idle_handlers, {{"state", "idle"}});
  page.Gauge("pool_handlers", handlers, status.handlers - status.idle_handlers, {{"state", "busy"}});
  page.Gauge("pending_calls", "Calls that have not completed.", status.pending_calls);
  page.Gauge("devices", "Devices that this node holds.", status.devices);
}

int64_t CallsEndedWith(QTSS_Error error, Easy_List errors) {
  for (size_t index = 0; index < errors.count; ++index) {
    if (const auto& count = At<Easy_ErrorCount>(errors, index); count.error == error) return count.calls;
  }
  return 0;
}

void AddRole(Page& page, const Easy_RoleMetrics& role) {
  const ClientMetric::Label name{"role", std::string(View(role.role))};
  page.Counter("calls_total", "Calls that have ended, in any way.", role.calls, {name});
  page.Counter("cache_hits_total", "Calls that memory or a cached page answered.", role.cache_hits, {name});
  // Zeros too, or rate() would miss the first failures of each kind.
  for (const Failure& failure : kFailures) {
    if (failure.error == QTSS_NoErr || failure.error == QTSS_OutOfState) continue;
    page.Counter("call_errors_total", "Calls that failed.", CallsEndedWith(failure.error, role.errors),
                 {name, {"code", std::string(failure.code)}});
  }

  ClientMetric::Histogram& durations = page.Add(MetricType::Histogram, "call_duration_seconds",
                                                "Of calls that were not answered or refused at once.", {name})
                                           .histogram;
  durations.sample_count = role.timed_calls;
  durations.sample_sum = Seconds(role.total_us);
  for (size_t index = 0; index < role.durations.count; ++index) {
    const auto& bucket = At<Easy_DurationBucket>(role.durations, index);
    durations.bucket.push_back({static_cast<uint64_t>(bucket.calls), Seconds(bucket.up_to_us)});
  }
  durations.bucket.push_back({durations.sample_count, std::numeric_limits<double>::infinity()});
}

void AddNodes(Page& page, const Easy_Metrics_Result& metrics) {
  page.Gauge("control_nodes", "Control nodes that are alive.", metrics.control_nodes);
  const char* nodes = "Media nodes that are alive.";
  page.Gauge("media_nodes", nodes, metrics.open_media_nodes, {{"state", "open"}});
  page.Gauge("media_nodes", nodes, metrics.full_media_nodes, {{"state", "full"}});
  page.Gauge("media_nodes", nodes, metrics.draining_media_nodes, {{"state", "draining"}});
  page.Gauge("media_load", "The load that all media nodes report together.", metrics.media_load);
}

void AddMetrics(Page& page, const Easy_Metrics_Result& metrics) {
  page.Counter("redis_connections_lost_total", "Open connections of the pools that broke or were replaced.",
               metrics.lost_connections);
  page.Gauge("pool_waiting_requests", "Requests that wait for a connection.", metrics.waiting_requests);
  page.Gauge("pending_calls_limit", "Calls that may wait at once.", metrics.max_pending_calls);
  page.Gauge("streams", "Live streams that were reported through this node.", metrics.streams);
  if (metrics.knows_nodes) AddNodes(page, metrics);
  page.Gauge("cache_limit_bytes", "The limit of each cache.", metrics.cache_limit_bytes);
  for (size_t index = 0; index < metrics.caches.count; ++index) {
    const auto& cache = At<Easy_CacheMetrics>(metrics.caches, index);
    page.Gauge("cache_bytes", "What a cache's entries count against its limit.", cache.bytes,
               {{"cache", std::string(View(cache.cache))}});
  }
  for (size_t index = 0; index < metrics.roles.count; ++index) {
    AddRole(page, At<Easy_RoleMetrics>(metrics.roles, index));
  }
}

}  // namespace

void GatherMetrics(const Module& module, std::function<void(QTSS_Error, std::string)> done) {
  module.Dispatch(
      Easy_RedisGetStatus_Role, nullptr, [&module, done = std::move(done)](const Easy_Outcome& status) {
        if (status.error != QTSS_NoErr) return done(status.error, std::string(View(status.message)));
        Page page;
        page.Gauge("build_info", "The module's version.", 1, {{"version", std::string(module.Version())}});
        AddStatus(page, ResultOf<Easy_Status_Result>(status));
        module.Dispatch(Easy_GetMetrics_Role, nullptr,
                        [page = std::move(page), done](const Easy_Outcome& metrics) mutable {
                          if (metrics.error != QTSS_NoErr)
                            return done(metrics.error, std::string(View(metrics.message)));
                          AddMetrics(page, ResultOf<Easy_Metrics_Result>(metrics));
                          done(QTSS_NoErr, page.Print());
                        });
      });
}

}  // namespace easy::stub
