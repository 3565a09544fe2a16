#include "module/roles/Features.h"
#include "module/roles/rounds/RoundFields.h"

namespace easy {
namespace {

using Claimed = Easy_ClaimCode_Result;

Claimed Describe(const RoundDesk::Outcome& outcome) {
  return {sizeof(Claimed), Text(NameOf(outcome.verdict)), Text(outcome.code), Text(outcome.wonIn)};
}

// Claims name no key: Redis puts them in order, and any order is right.
class ClaimCode final : public RoleCall<Easy_ClaimCode_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr Easy_Field kParams[] = {kRoundField<Params>, kAccountField<Params>};
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Claimed, status, "won, duplicate, denied, sold_out or not_open"),
      EASY_FIELD(Claimed, code, "The account's code, with won and duplicate").Occasional(),
      EASY_FIELD(Claimed, won_in, "The round of that code, if it is another of the series").Occasional()};

  static bool Recall(Features& features, const Params& claim, std::string_view, uint64_t,
                     const Responder& responder) {
    const std::optional<Verdict> verdict =
        features.rounds.desks.Recall(View(claim.round), View(claim.account));
    if (!verdict) return false;
    const Claimed result = Describe({*verdict});
    responder.Succeed(&result);
    return true;
  }

  void Run() override {
    RoundDesks& desks = fFeatures.rounds.desks;
    fDesk = desks.Find(View(GetParams().round));
    if (fDesk) return Claim();
    desks.Open(View(GetParams().round), Deadline(), [this](const Result<RoundDesks::Desk>& desk) {
      if (!desk.Ok()) return End(desk.GetStatus());
      fDesk = *desk;
      Claim();
    });
  }

 private:
  std::string_view Account() const { return View(GetParams().account); }

  void Claim() {
    fRank = fDesk->RankOf(Account());
    if (fRank == kDenied) {
      fDesk->Deny(Account());
      return Finish(Describe({Verdict::kDenied}));
    }
    fDesk->Claim(fRank, Account(), Deadline(), [this](const Result<Reply>& reply) {
      if (!reply.Ok()) return End(reply.GetStatus());
      const std::optional<RoundDesk::Outcome> outcome = fDesk->Settle(fRank, Account(), *reply);
      // If Redis has lost the round, its name may have another by now.
      if (!outcome) return Run();
      if (!reply->IsArray() || reply->Size() == 1) return Finish(Describe(*outcome));
      fCode = outcome->code;
      fWonIn = outcome->wonIn;
      Confirm(Args::Of("confirm", Account(), (*reply)[0].Text()));
    });
  }

  // The code is from a round of the series that needs a replica, and this round's batches wait for none.
  void Confirm(const Args& win) {
    RoundStore& store = fFeatures.rounds.store;
    store.Find(View(GetParams().round), [this, &store, win](const Result<RoundState>& state) {
      if (!state.Ok()) return End(state.GetStatus());
      store.Advance(state->round, win, true, [this](const Result<RoundState>& confirmed) {
        if (confirmed.Ok()) return Finish(Describe({Verdict::kDuplicate, fCode, fWonIn}));
        // A failover has taken the win back.
        confirmed.GetStatus().GetCode() == Status::kNotFound ? Run() : End(confirmed.GetStatus());
      });
    });
  }

  RoundDesks::Desk fDesk;
  Rank fRank = kOrdinary;
  std::string fCode, fWonIn;
};

}  // namespace

constinit const Role kClaimCodeRole =
    MakeRole<ClaimCode>({.code = Easy_ClaimCode_Role,
                         .name = "ClaimCode",
                         .help = "Gives an account one code of a round, and the same one if it asks again.",
                         .params = ShapeOf<Easy_ClaimCode_Params>(ClaimCode::kParams),
                         .result = ShapeOf<Claimed>(ClaimCode::kResult)});

}  // namespace easy
