#include <fmt/format.h>

#include "module/roles/Catalogue.h"
#include "module/roles/Features.h"

namespace easy {
namespace {

class GetStatus final : public RoleCall<NoParams> {
 public:
  using RoleCall::RoleCall;
  using Report = Easy_Status_Result;
  static constexpr bool kIsVital = true;
  static constexpr bool kIsCounted = false;
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Report, ready, "Whether Redis is within reach and takes writes"),
      EASY_FIELD(Report, reason, "Why it is not"),
      EASY_FIELD(Report, warning, "What an operator should put right, though calls work"),
      EASY_FIELD(Report, node, "This node's id"),
      EASY_FIELD(Report, topology, "single, sentinel or cluster"),
      EASY_FIELD(Report, tracking, "Whether Redis tells us of changes, so that memory may answer"),
      EASY_FIELD(Report, masters, "How many masters there are"),
      EASY_FIELD(Report, handlers, "In all pools, lent or not"),
      EASY_FIELD(Report, idle_handlers, "In the free queues"),
      EASY_FIELD(Report, connects, "Attempts to connect since the start"),
      EASY_FIELD(Report, pending_calls, "Calls that have not completed, but for this one"),
      EASY_FIELD(Report, devices, "Devices that this node holds")};

  void Run() override {
    const Router& router = fFeatures.router;
    const Health health = router.GetHealth();
    const std::string warning = fmt::format("{}", fmt::join(health.warnings, "; "));
    const bool isStarting = !health.ready && health.problem.empty();
    Report report{.ready = health.ready,
                  .reason = Text(isStarting ? std::string_view("still connecting to Redis") : health.problem),
                  .warning = Text(warning),
                  .node = Text(fFeatures.identity.node),
                  .topology = Text(router.Name()),
                  .tracking = router.IsTracking(),
                  .masters = std::ssize(router.MasterSlots()),
                  .connects = fFeatures.redis.connects,
                  .pending_calls = fFeatures.dispatcher.Pending() - 1,
                  .devices = fFeatures.devices.GetLedger().Held()};
    for (const Shard& shard : router.Shards()) {
      if (!shard.GetSlot()) continue;
      report.handlers += static_cast<int64_t>(shard.Pool().Handlers());
      report.idle_handlers += static_cast<int64_t>(shard.Pool().IdleHandlers());
    }
    Finish(report);
  }
};

}  // namespace

constinit const Role kGetStatusRole =
    MakeRole<GetStatus>({.code = Easy_RedisGetStatus_Role,
                         .name = "GetStatus",
                         .help = "Tells how this node and its Redis are doing, also while Redis is away.",
                         .read_only = true,
                         .result = ShapeOf<Easy_Status_Result>(GetStatus::kResult)});

}  // namespace easy
