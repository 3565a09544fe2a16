#include <fmt/core.h>

#include <deque>

#include "module/roles/Features.h"
#include "module/roles/rounds/RoundFields.h"
#include "os/Secret.h"

namespace easy {
namespace {

// A code may be redeemed again and again until the round's time is up, as each token is short-lived.
class RedeemCode final : public RoleCall<Easy_RedeemCode_Params> {
 public:
  using RoleCall::RoleCall;
  using Redeemed = Easy_RedeemCode_Result;
  static constexpr Easy_Field kParams[] = {
      kRoundField<Params>, kAccountField<Params>,
      EASY_FIELD(Params, code, "What the account won in that round").Printable(128).Required(),
      EASY_FIELD(Params, ttl_ms, "How long the tokens last, but never past redeem_until")
          .Range(1, Access::kLongestTokenLife.count())
          .Fallback(Access::kDefaultTokenLife.count())};
  static constexpr Easy_Field kPass[] = {
      kSerialField<Easy_CameraPass>,
      kChannelField<Easy_CameraPass>,
      EASY_FIELD(Easy_CameraPass, token, "As from IssueToken, with the account as its viewer"),
      EASY_FIELD(Easy_CameraPass, rtsp_url, "The camera's stable URL, with the token"),
      EASY_FIELD(Easy_CameraPass, hls_url, "The same for HLS"),
      EASY_FIELD(Easy_CameraPass, expires_at_ms, "In milliseconds since 1970").Range(0, INT64_MAX)};
  static constexpr Easy_Shape kPassShape = ShapeOf<Easy_CameraPass>(kPass);
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Redeemed, cameras, "Each camera of the round").Items(kPassShape)};

  void Run() override {
    fFeatures.rounds.store.Find(View(GetParams().round), [this](const Result<RoundState>& state) {
      if (!state.Ok()) return End(state.GetStatus());
      if (state->now >= state->redeemUntil) {
        return End({Status::kNotFound,
                    fmt::format("the round's codes were good until {}", FormatTime(state->redeemUntil))});
      }
      fState = *state;
      CheckCode();
    });
  }

 private:
  void CheckCode() {
    fFeatures.rounds.store.ReadWin(
        fState->round, View(GetParams().account), [this](const Result<Reply>& win) {
          if (!win.Ok()) return End(win.GetStatus());
          std::string_view held = win->Text();
          const std::string_view code = TakeLine(held);
          const std::string_view wonIn = TakeLine(held);
          const bool isGood =
              IsSecret(View(GetParams().code), code) && (wonIn.empty() || wonIn == fState->round.name);
          if (!isGood) return End({Status::kNotFound, "that account did not win that code in that round"});
          fFeatures.access.WhenReady(Deadline(), [this] { Issue(); });
        });
  }

  void Issue() {
    const Milliseconds life(std::min(GetParams().ttl_ms, fState->redeemUntil - fState->now));
    std::deque<Access::Pass> passes;
    std::vector<Easy_CameraPass> cameras;
    for (const auto& [serial, channel] : fState->Cameras()) {
      Result<Access::Pass> issued =
          fFeatures.access.Issue(View(GetParams().account), View(serial), channel, life);
      if (!issued.Ok()) return End(issued.GetStatus());
      const Access::Pass& pass = passes.emplace_back(std::move(*issued));
      cameras.push_back(
          {serial, channel, Text(pass.token), Text(pass.rtspUrl), Text(pass.hlsUrl), pass.expiresAtMs});
    }
    Finish(Redeemed{.cameras = List(cameras)});
  }

  std::optional<RoundState> fState;
};

}  // namespace

constinit const Role kRedeemCodeRole =
    MakeRole<RedeemCode>({.code = Easy_RedeemCode_Role,
                          .name = "RedeemCode",
                          .help = "Gives the winner of a code a playback token for each camera of its round.",
                          .params = ShapeOf<Easy_RedeemCode_Params>(RedeemCode::kParams),
                          .result = ShapeOf<RedeemCode::Redeemed>(RedeemCode::kResult)});

}  // namespace easy
