#include "module/roles/rounds/RoundState.h"

#include <cctz/time_zone.h>
#include <fmt/core.h>

#include "EasyViews.h"
#include "module/roles/Packing.h"

namespace easy {
namespace {

constexpr std::string_view kStageNames[] = {"draft", "loading", "scheduled", "open", "closed", "retired"};
constexpr int64_t kYear9999 = 253'370'764'800;
// Further off than any timer needs, and near enough for the steady clock to count.
constexpr int64_t kFarOffMs = int64_t{365} * 24 * 3600 * 1000;

using WallTime = cctz::time_point<Milliseconds>;

}  // namespace

Result<int64_t> ParseTime(std::string_view field, std::string_view rfc3339) {
  cctz::time_point<cctz::seconds> seconds;
  WallTime time;
  const auto parse = [text = std::string(rfc3339)](auto* result) {
    return cctz::parse("%Y-%m-%dT%H:%M:%E*S%Ez", text, cctz::utc_time_zone(), result);
  };
  // Whole seconds first, as a far year would overflow the milliseconds.
  if (parse(&seconds) && seconds.time_since_epoch().count() > 0 &&
      seconds.time_since_epoch().count() < kYear9999 && parse(&time)) {
    return time.time_since_epoch().count();
  }
  return Status(
      Status::kInvalid,
      fmt::format("{} must be an RFC 3339 time with its zone, as 2030-06-01T18:00:00+02:00", field));
}

std::string FormatTime(int64_t time) {
  return cctz::format("%Y-%m-%dT%H:%M:%E*SZ", WallTime(Milliseconds(time)), cctz::utc_time_zone());
}

RoundState::RoundState(RoundName name, Reply fields, TimePoint sentAt)
    : round(std::move(name)),
      askedAt(sentAt),
      now(fields.Field("now").Integer()),
      stage(static_cast<Stage>(std::find(kStageNames, kStageNames + kRetired, fields.Field("state").Text()) -
                               kStageNames)),
      opensAt(fields.Field("opens_at").Integer()),
      closesAt(fields.Field("closes_at").Integer()),
      redeemUntil(fields.Field("redeem_until").Integer()),
      closedAt(fields.Field("closed_at").Integer()),
      archivedAt(fields.Field("archived_at").Integer()),
      fence(fields.Field("fence").Integer()),
      needsReplica(fields.Field("needs_replica").Integer() == 1),
      cameras(fields.Field("cameras").Text()),
      size{fields.Field("size1").Integer(), fields.Field("size2").Integer()},
      loaded{fields.Field("loaded1").Integer(), fields.Field("loaded2").Integer()},
      listItems(fields.Field("lists").Integer()),
      logFrom(fields.Field("log_from").Integer()),
      logTo(fields.Field("log_to").Integer()),
      logSize(fields.Field("log_size").Integer()) {
  std::string_view numbers = fields.Field("counts").Text();
  const auto next = [&numbers] { return ParseInteger(TakeLine(numbers)).value_or(0); };
  for (size_t rank = 0; rank < kRanks; ++rank) {
    Easy_RankCounts& own =
        counts[rank] = {Text(kRankNames[rank]), 0, next(), next(), next(), next(), next(), next()};
    own.visits = own.visits_won + own.visits_duplicate + own.visits_lost + own.visits_not_open;
  }
}

RoundState::Stage RoundState::StageByClock() const {
  if (stage < kClosed && now >= closesAt) return kClosed;
  if (stage == kScheduled && now >= opensAt) return kOpen;
  return std::max(stage, kLoading);
}

TimePoint RoundState::When(int64_t time) const {
  return askedAt + Milliseconds(std::clamp(time - now - 1, -kFarOffMs, kFarOffMs));
}

std::vector<Easy_RoundCamera> RoundState::Cameras() const {
  std::vector<Easy_RoundCamera> all;
  for (Unpacker unpacker(cameras); !unpacker.AtEnd();)
    all.push_back({Text(unpacker.Text()), unpacker.Integer()});
  return all;
}

RoundReport::RoundReport(const RoundState& state)
    : fOpensAt(FormatTime(state.opensAt)),
      fClosesAt(FormatTime(state.EndsAt())),
      fRedeemUntil(FormatTime(state.redeemUntil)),
      fCameras(state.Cameras()),
      fRound{.size = sizeof fRound,
             .round = Text(state.round.name),
             .series = Text(state.round.series),
             .state = Text(kStageNames[state.StageByClock()]),
             .opens_at = Text(fOpensAt),
             .closes_at = Text(fClosesAt),
             .redeem_until = Text(fRedeemUntil),
             .codes = state.size[kOrdinary],
             .reserved_codes = state.size[kAllowed],
             .codes_left = state.Left(kOrdinary),
             .reserved_codes_left = state.Left(kAllowed),
             .codes_missing = state.size[kOrdinary] + state.size[kAllowed] - state.loaded[kOrdinary] -
                              state.loaded[kAllowed],
             .needs_replica = state.needsReplica,
             .archived = state.archivedAt > 0,
             .cameras = List(fCameras),
             .counts = List(state.counts)} {}

}  // namespace easy
