#include <fmt/core.h>

#include <deque>
#include <unordered_set>

#include "module/roles/Features.h"
#include "module/roles/rounds/RoundFields.h"

namespace easy {
namespace {

// A call that ends with the state of the round that it names.
template <typename Params>
class RoundCall : public RoleCall<Params> {
 public:
  using RoleCall<Params>::RoleCall;

 protected:
  void WithRound(std::function<void(const RoundState&)> next) {
    fRounds.store.Find(View(this->GetParams().round),
                       [this, next = std::move(next)](const Result<RoundState>& state) {
                         state.Ok() ? next(*state) : this->End(state.GetStatus());
                       });
  }

  // This node's memory hears of the change before the caller does.
  RoundStore::StateCallback EndWithChange(const RoundName& round) {
    return [this, header = RoundKeys(this->fFeatures.keys, round).header](const Result<RoundState>& state) {
      fRounds.desks.OnKeyChanged(header);
      state.Ok() ? this->Finish(RoundReport(*state).Get()) : this->End(state.GetStatus());
    };
  }

  Rounds& fRounds = this->fFeatures.rounds;
};

class GetRound final : public RoundCall<Easy_Round_Params> {
 public:
  using RoundCall::RoundCall;
  static constexpr Easy_Field kParams[] = {kRoundField<Params>};

  void Run() override {
    WithRound([this](const RoundState& state) { Finish(RoundReport(state).Get()); });
  }
};

class CloseRound final : public RoundCall<Easy_Round_Params> {
 public:
  using RoundCall::RoundCall;

  void Run() override {
    WithRound([this](const RoundState& state) {
      fRounds.store.Advance(state.round, Args::Of("close"), state.needsReplica, EndWithChange(state.round));
    });
  }
};

class ImportCodes final : public RoundCall<Easy_ImportCodes_Params> {
 public:
  using RoundCall::RoundCall;
  static constexpr Easy_Field kCode[] = {Field::Plain<Easy_Text>("A code").Printable(128).Required()};
  static constexpr Easy_Shape kCodeShape = ShapeOf<Easy_Text>(kCode);
  static constexpr Easy_Field kParams[] = {
      kRoundField<Params>,
      EASY_FIELD(Params, codes, "Codes that are not in the round yet")
          .Items(kCodeShape)
          .Range(0, 1000)
          .Required(),
      EASY_FIELD(Params, reserved, "Whether they are for allowed accounts")};

  void Run() override {
    const Easy_List codes = GetParams().codes;
    Args args = Args::Of(RandomHex(8), (GetParams().reserved ? kAllowed : kOrdinary) + 1);
    std::unordered_set<std::string_view> seen;
    for (size_t index = 0; index < codes.count; ++index) {
      const std::string_view code = View(At<Easy_Text>(codes, index));
      if (!seen.insert(code).second) {
        return End(
            {Status::kInvalid, fmt::format("codes[{}] repeats an earlier one; none were imported", index)});
      }
      args.Add(code);
    }
    WithRound([this, args](const RoundState& state) {
      if (GetParams().codes.count == 0) return Finish(RoundReport(state).Get());
      fRounds.store.Import(state, args, EndWithChange(state.round));
    });
  }
};

class ListRounds final : public RoleCall<Easy_ListRounds_Params> {
 public:
  using RoleCall::RoleCall;
  using Page = Easy_ListRounds_Result;
  static constexpr int64_t kDefaultLimit = 100;
  static constexpr Easy_Field kParams[] = {
      kCursorField<Params>,
      EASY_FIELD(Params, limit, "The most rounds to give").Range(1, 1000).Fallback(kDefaultLimit)};
  static constexpr Easy_Field kResult[] = {EASY_FIELD(Page, rounds, "By name").Items(kRoundShape),
                                           kNextCursorField<Page>};

  void Run() override {
    const int64_t limit = GetParams().limit;
    fFeatures.rounds.store.List(View(GetParams().cursor), limit + 1,
                                [this, limit](const Result<std::vector<RoundName>>& names) {
                                  if (!names.Ok()) return End(names.GetStatus());
                                  if (std::ssize(*names) > limit) fNextCursor = (*names)[limit - 1].name;
                                  Read(*names, std::min<size_t>(names->size(), limit));
                                });
  }

 private:
  void Read(const std::vector<RoundName>& names, size_t count) {
    fStates.resize(count);
    const Gather all(count, [this](const Status& status) { status.Ok() ? Answer() : End(status); });
    for (size_t index = 0; index < count; ++index) {
      fFeatures.rounds.store.Read(names[index], [this, index, all](const Result<RoundState>& state) {
        if (state.Ok()) fStates[index] = *state;
        all.Arrive(state.GetStatus().GetCode() == Status::kNotFound ? Status() : state.GetStatus());
      });
    }
  }

  void Answer() {
    std::deque<RoundReport> reports;
    std::vector<Easy_Round> rounds;
    for (const std::optional<RoundState>& state : fStates) {
      if (state) rounds.push_back(reports.emplace_back(*state).Get());
    }
    Finish(Page{.rounds = List(rounds), .next_cursor = Text(fNextCursor)});
  }

  std::vector<std::optional<RoundState>> fStates;
  std::string fNextCursor;
};

}  // namespace

constinit const Role kGetRoundRole =
    MakeRole<GetRound>({.code = Easy_GetRound_Role,
                        .name = "GetRound",
                        .help = "Gives a round's state, what is left of its codes, and its counts.",
                        .read_only = true,
                        .params = ShapeOf<Easy_Round_Params>(GetRound::kParams),
                        .result = kRoundShape});

constinit const Role kCloseRoundRole =
    MakeRole<CloseRound>({.code = Easy_CloseRound_Role,
                          .name = "CloseRound",
                          .help = "Closes a round now, for good. Its winners keep their codes.",
                          .params = ShapeOf<Easy_Round_Params>(GetRound::kParams),
                          .result = kRoundShape});

constinit const Role kImportCodesRole =
    MakeRole<ImportCodes>({.code = Easy_ImportCodes_Role,
                           .name = "ImportCodes",
                           .help = "Adds codes of your own to a round that waits for them, all or none.",
                           .params = ShapeOf<Easy_ImportCodes_Params>(ImportCodes::kParams),
                           .result = kRoundShape});

constinit const Role kListRoundsRole =
    MakeRole<ListRounds>({.code = Easy_ListRounds_Role,
                          .name = "ListRounds",
                          .help = "Gives a page of the rounds, past ones too.",
                          .read_only = true,
                          .params = ShapeOf<Easy_ListRounds_Params>(ListRounds::kParams),
                          .result = ShapeOf<ListRounds::Page>(ListRounds::kResult)});

}  // namespace easy
