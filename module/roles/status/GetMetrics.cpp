#include <forward_list>

#include "module/roles/Catalogue.h"
#include "module/roles/Features.h"

namespace easy {
namespace {

using Report = Easy_Metrics_Result;

// A monitor must hear of a frozen Redis, whatever redis.timeout is.
constexpr Milliseconds kPatienceForNodes{500};

constexpr Easy_Field kErrorFields[] = {EASY_FIELD(Easy_ErrorCount, error, "Its number in EasyPlugin.h"),
                                       EASY_FIELD(Easy_ErrorCount, calls, "How many calls ended with it")};
constexpr Easy_Shape kErrorShape = ShapeOf<Easy_ErrorCount>(kErrorFields);

constexpr Easy_Field kBucketFields[] = {
    EASY_FIELD(Easy_DurationBucket, up_to_us, "A duration"),
    EASY_FIELD(Easy_DurationBucket, calls, "How many timed calls took no longer")};
constexpr Easy_Shape kBucketShape = ShapeOf<Easy_DurationBucket>(kBucketFields);

constexpr Easy_Field kRoleFields[] = {
    EASY_FIELD(Easy_RoleMetrics, role, "Its name"),
    EASY_FIELD(Easy_RoleMetrics, calls, "The calls that have ended, in any way"),
    EASY_FIELD(Easy_RoleMetrics, cache_hits, "Those that memory or a cached page answered"),
    EASY_FIELD(Easy_RoleMetrics, errors, "Those that failed").Items(kErrorShape),
    EASY_FIELD(Easy_RoleMetrics, timed_calls, "Those that were not answered or refused at once"),
    EASY_FIELD(Easy_RoleMetrics, total_us, "What the timed calls took together"),
    EASY_FIELD(Easy_RoleMetrics, durations, "The shortest first").Items(kBucketShape)};
constexpr Easy_Shape kRoleShape = ShapeOf<Easy_RoleMetrics>(kRoleFields);

constexpr Easy_Field kCacheFields[] = {
    EASY_FIELD(Easy_CacheMetrics, cache, "routes, pages, wide_records or rate_limits"),
    EASY_FIELD(Easy_CacheMetrics, bytes, "What its entries count against its limit")};
constexpr Easy_Shape kCacheShape = ShapeOf<Easy_CacheMetrics>(kCacheFields);

class GetMetrics final : public RoleCall<NoParams> {
 public:
  using RoleCall::RoleCall;
  static constexpr bool kIsVital = true;
  static constexpr bool kIsCounted = false;
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Report, roles, "Those that have been called").Items(kRoleShape),
      EASY_FIELD(Report, caches, "The caches in this node's memory").Items(kCacheShape),
      EASY_FIELD(Report, cache_limit_bytes, "The limit of each cache"),
      EASY_FIELD(Report, max_pending_calls, "How many calls may wait at once"),
      EASY_FIELD(Report, waiting_requests, "Requests to Redis that wait for a handler"),
      EASY_FIELD(Report, lost_connections, "Open connections of the pools that broke or were replaced"),
      EASY_FIELD(Report, streams, "Live streams that were reported through this node"),
      EASY_FIELD(Report, knows_nodes, "Whether Redis gave its nodes; if not, what follows is 0"),
      EASY_FIELD(Report, control_nodes, "Those that are alive, this one included"),
      EASY_FIELD(Report, open_media_nodes, "Those that take new streams"),
      EASY_FIELD(Report, full_media_nodes, "Those whose load and reservations reach their capacity"),
      EASY_FIELD(Report, draining_media_nodes, "Those that are drained"),
      EASY_FIELD(Report, media_load, "What all media nodes report together")};

  void Run() override {
    fFeatures.placement.Survey(std::min(Deadline(), Now() + kPatienceForNodes),
                               [this](const Result<Placement::Loads>& loads) { Answer(loads); });
  }

 private:
  void Answer(const Result<Placement::Loads>& loads) {
    std::vector<Easy_RoleMetrics> roles;
    for (size_t place = 0; place < kRoles.size(); ++place) {
      if (!kRoles[place]->isCounted) continue;
      if (const Easy_RoleMetrics role = Measure(place); role.calls > 0) roles.push_back(role);
    }
    const Easy_CacheMetrics caches[] = {{Text("routes"), fFeatures.streams.CachedBytes()},
                                        {Text("pages"), fFeatures.pages.CachedBytes()},
                                        {Text("wide_records"), fFeatures.wideRecords.CachedBytes()},
                                        {Text("rate_limits"), fFeatures.limiter.CachedBytes()}};
    Report report{.roles = List(roles),
                  .caches = List(caches),
                  .cache_limit_bytes = fFeatures.settings.cacheMegabytes << 20,
                  .max_pending_calls = fFeatures.settings.maxPending,
                  .lost_connections = fFeatures.redis.lostConnections,
                  .streams = fFeatures.streams.Held(),
                  .knows_nodes = loads.Ok()};
    for (const Shard& shard : fFeatures.router.Shards()) {
      report.waiting_requests += static_cast<int64_t>(shard.Pool().WaitingRequests());
    }
    if (loads.Ok()) CountNodes(*loads, report);
    Finish(report);
  }

  Easy_RoleMetrics Measure(size_t place) {
    const CallMeter& meter = fFeatures.dispatcher.MeterOf(place);
    const int64_t hits = fFeatures.dispatcher.GetCallLog().AllHits(place);
    int64_t calls = hits;
    std::vector<Easy_ErrorCount>& errors = fErrors.emplace_front();
    for (size_t code = 0; code < kErrors.size(); ++code) {
      const int64_t endings = meter.Endings(code);
      calls += endings;
      if (endings > 0 && kErrors[code] != QTSS_NoErr) errors.push_back({kErrors[code], endings});
    }
    std::vector<Easy_DurationBucket>& buckets = fBuckets.emplace_front();
    for (int64_t soFar = 0; const int64_t bound : CallMeter::kBoundsUs) {
      soFar += meter.InBucket(buckets.size());
      buckets.push_back({bound, soFar});
    }
    return {.role = Text(kRoles[place]->info.name),
            .calls = calls,
            .cache_hits = hits + meter.CacheHits(),
            .errors = List(errors),
            .timed_calls = meter.Timed(),
            .total_us = meter.TotalUs(),
            .durations = List(buckets)};
  }

  void CountNodes(const Placement::Loads& loads, Report& report) {
    report.control_nodes = std::ssize(fFeatures.nodes.ControlNodes());
    for (const Placement::Load& load : loads) {
      ++(fFeatures.nodes.GetDrains().IsDraining(load.node.address->name) ? report.draining_media_nodes
         : load.IsFull()                                                 ? report.full_media_nodes
                                                                         : report.open_media_nodes);
      report.media_load += load.node.load;
    }
  }

  // What the result's lists point to.
  std::forward_list<std::vector<Easy_ErrorCount>> fErrors;
  std::forward_list<std::vector<Easy_DurationBucket>> fBuckets;
};

}  // namespace

constinit const Role kGetMetricsRole =
    MakeRole<GetMetrics>({.code = Easy_GetMetrics_Role,
                          .name = "GetMetrics",
                          .help = "Gives this node's counts since it started, also while Redis is away.",
                          .read_only = true,
                          .result = ShapeOf<Report>(GetMetrics::kResult)});

}  // namespace easy
