#include "module/roles/Catalogue.h"
#include "module/roles/Features.h"

namespace easy {
namespace {

constexpr int64_t kDefaultLimit = 100;
constexpr int64_t kLongestMs = Rankings::kLongest.count();

template <typename Struct>
constexpr Field kBoardField = EASY_FIELD(Struct, board, "The ranking's name, such as pages").Name();

class RecordDuration final : public RoleCall<Easy_RecordDuration_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr Easy_Field kParams[] = {
      kBoardField<Params>, EASY_FIELD(Params, name, "What took the time").FreeName(512),
      EASY_FIELD(Params, duration_ms, "Replaces the name's last one").Required().Range(0, kLongestMs)};

  void Run() override {
    const Params& entry = GetParams();
    fFeatures.rankings.Record(View(entry.board), View(entry.name), Milliseconds(entry.duration_ms),
                              Deadline(), [this](const Result<Reply>& reply) { End(reply.GetStatus()); });
  }
};

constexpr Easy_Field kDurationFields[] = {EASY_FIELD(Easy_Duration, name, "What took the time"),
                                          EASY_FIELD(Easy_Duration, duration_ms, "Its last duration")};
constexpr Easy_Shape kDurationShape = ShapeOf<Easy_Duration>(kDurationFields);

class ListSlowest final : public RoleCall<Easy_ListSlowest_Params> {
 public:
  using RoleCall::RoleCall;
  using Ranking = Easy_ListSlowest_Result;
  static constexpr Easy_Field kParams[] = {
      kBoardField<Params>,
      EASY_FIELD(Params, limit, "The most to give").Range(1, Rankings::kMaxNames).Fallback(kDefaultLimit),
      EASY_FIELD(Params, min_ms, "Only those that took at least this long").Range(0, kLongestMs),
      EASY_FIELD(Params, max_ms, "Only those that took at most this long").Range(1, kLongestMs)};
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Ranking, entries, "The slowest first").Items(kDurationShape),
      EASY_FIELD(Ranking, total, "How many lie between the two durations, whatever the limit")};

  void Run() override {
    const Params& asked = GetParams();
    const Milliseconds least(asked.min_ms);
    const Milliseconds most(asked.max_ms != 0 ? asked.max_ms : kLongestMs);
    if (least > most) return End({Status::kInvalid, "min_ms is more than max_ms; swap them"});
    fFeatures.rankings.List(
        View(asked.board), least, most, asked.limit, Deadline(),
        [this](const Result<Reply>& reply) { reply.Ok() ? Answer(*reply) : End(reply.GetStatus()); });
  }

 private:
  void Answer(Reply reply) {
    std::vector<Easy_Duration> entries;
    for (size_t at = 0; at + 1 < reply[1].Size(); at += 2) {
      entries.push_back({Text(reply[1][at].Text()), reply[1][at + 1].Integer()});
    }
    Finish(Ranking{.entries = List(entries), .total = reply[0].Integer()});
  }
};

}  // namespace

constinit const Role kRecordDurationRole =
    MakeRole<RecordDuration>({.code = Easy_RecordDuration_Role,
                              .name = "RecordDuration",
                              .help = "Puts how long something took on a board, for a day.",
                              .params = ShapeOf<Easy_RecordDuration_Params>(RecordDuration::kParams)});

constinit const Role kListSlowestRole =
    MakeRole<ListSlowest>({.code = Easy_ListSlowest_Role,
                           .name = "ListSlowest",
                           .help = "Gives the slowest on a board, or those between two durations.",
                           .read_only = true,
                           .params = ShapeOf<Easy_ListSlowest_Params>(ListSlowest::kParams),
                           .result = ShapeOf<Easy_ListSlowest_Result>(ListSlowest::kResult)});

}  // namespace easy
