#include "module/roles/Catalogue.h"
#include "module/roles/Features.h"

namespace easy {
namespace {

template <typename Struct>
constexpr Field kApiField =
    EASY_FIELD(Struct, api, "A role's name, or one that the host gives").FreeName(128);
template <typename Struct>
constexpr Field kClientField = EASY_FIELD(Struct, client, "An address or a name, never a credential")
                                   .Printable(CallLog::kMaxClientBytes);
template <typename Struct>
constexpr Field kDurationField =
    EASY_FIELD(Struct, duration_us, "How long the call took").Range(0, int64_t{1} << 45);
template <typename Struct>
constexpr Field kFailedField = EASY_FIELD(Struct, failed, "Whether it failed");
template <typename Struct>
constexpr Field kCachedField = EASY_FIELD(Struct, cached, "Whether a cache answered it");

class RecordCall final : public RoleCall<Easy_RecordCall_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr bool kIsCounted = false;
  static constexpr Easy_Field kParams[] = {kApiField<Params>, kClientField<Params>, kDurationField<Params>,
                                           kFailedField<Params>, kCachedField<Params>};

  static bool Recall(Features& features, const Params& call, std::string_view /*key*/, uint64_t /*hash*/,
                     const Responder& responder) {
    Note(features, call);
    responder.Succeed();
    return true;
  }

  void Run() override {
    Note(fFeatures, GetParams());
    End({});
  }

 private:
  static void Note(Features& features, const Params& call) {
    features.dispatcher.GetCallLog().RecordForHost(
        View(call.api), {Now(), std::chrono::microseconds(call.duration_us), call.failed, call.cached,
                         std::string(View(call.client))});
  }
};

constexpr Easy_Field kStatsFields[] = {
    kApiField<Easy_CallStats>,
    EASY_FIELD(Easy_CallStats, calls, "The successes and the failures"),
    EASY_FIELD(Easy_CallStats, successes, "Calls that ended without an error"),
    EASY_FIELD(Easy_CallStats, failures, "Calls that ended with one, not found included"),
    EASY_FIELD(Easy_CallStats, cache_hits, "Calls that memory or a cached page answered"),
    EASY_FIELD(Easy_CallStats, slow, "Calls that took longer than statistics.slow_call")};
constexpr Easy_Shape kStatsShape = ShapeOf<Easy_CallStats>(kStatsFields);

class ListCallStats final : public RoleCall<Easy_ListCallStats_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr Easy_Field kParams[] = {
      EASY_FIELD(Params, order, "calls, which is the default, successes, failures, cache_hits or slow")
          .Printable(32),
      EASY_FIELD(Params, days, "How many days to add up, in UTC and counting today")
          .Range(1, CallStatistics::kDaysKept)
          .Fallback(CallStatistics::kDaysKept)};
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Easy_ListCallStats_Result, apis, "The highest first").Items(kStatsShape)};

  void Run() override {
    const std::string_view name = GetParams().order.size > 0 ? View(GetParams().order) : kOrders[0].first;
    const auto* order = std::ranges::find(kOrders, name, &Order::first);
    if (order == std::end(kOrders)) {
      return End({Status::kInvalid, "order must be calls, successes, failures, cache_hits or slow"});
    }
    fFeatures.statistics.ReadCounts(GetParams().days, Deadline(),
                                    [this, order](Result<std::vector<Easy_CallStats>> apis) {
                                      if (!apis.Ok()) return End(apis.GetStatus());
                                      std::ranges::stable_sort(*apis, std::greater(), order->second);
                                      Finish(Easy_ListCallStats_Result{.apis = List(*apis)});
                                    });
  }

 private:
  using Order = std::pair<std::string_view, int64_t Easy_CallStats::*>;
  static constexpr Order kOrders[] = {{"calls", &Easy_CallStats::calls},
                                      {"successes", &Easy_CallStats::successes},
                                      {"failures", &Easy_CallStats::failures},
                                      {"cache_hits", &Easy_CallStats::cache_hits},
                                      {"slow", &Easy_CallStats::slow}};
};

constexpr Easy_Field kLatestFields[] = {EASY_FIELD(Easy_LatestCall, at_ms, "When it ended, since 1970"),
                                        EASY_FIELD(Easy_LatestCall, node, "The control node that served it"),
                                        kClientField<Easy_LatestCall>,
                                        kDurationField<Easy_LatestCall>,
                                        kFailedField<Easy_LatestCall>,
                                        kCachedField<Easy_LatestCall>};
constexpr Easy_Shape kLatestShape = ShapeOf<Easy_LatestCall>(kLatestFields);

class ListLatestCalls final : public RoleCall<Easy_ListLatestCalls_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr Easy_Field kParams[] = {kApiField<Params>};
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Easy_ListLatestCalls_Result, calls, "The latest first").Items(kLatestShape)};

  void Run() override {
    fFeatures.statistics.ReadLatest(
        View(GetParams().api), Deadline(), [this](const Result<std::vector<Easy_LatestCall>>& calls) {
          calls.Ok() ? Finish(Easy_ListLatestCalls_Result{.calls = List(*calls)}) : End(calls.GetStatus());
        });
  }
};

}  // namespace

constinit const Role kRecordCallRole =
    MakeRole<RecordCall>({.code = Easy_RecordCall_Role,
                          .name = "RecordCall",
                          .help = "Counts a call of an API of your own. Those of roles are counted already.",
                          .params = ShapeOf<Easy_RecordCall_Params>(RecordCall::kParams)});

constinit const Role kListCallStatsRole = MakeRole<ListCallStats>(
    {.code = Easy_ListCallStats_Role,
     .name = "ListCallStats",
     .help = "Ranks the APIs by their calls, failures, cache hits or slow calls, over all nodes.",
     .read_only = true,
     .params = ShapeOf<Easy_ListCallStats_Params>(ListCallStats::kParams),
     .result = ShapeOf<Easy_ListCallStats_Result>(ListCallStats::kResult)});

constinit const Role kListLatestCallsRole =
    MakeRole<ListLatestCalls>({.code = Easy_ListLatestCalls_Role,
                               .name = "ListLatestCalls",
                               .help = "Gives the latest 30 calls of an API, over all nodes.",
                               .read_only = true,
                               .params = ShapeOf<Easy_ListLatestCalls_Params>(ListLatestCalls::kParams),
                               .result = ShapeOf<Easy_ListLatestCalls_Result>(ListLatestCalls::kResult)});

}  // namespace easy
