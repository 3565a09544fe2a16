#include "module/roles/Catalogue.h"
#include "module/roles/Features.h"

namespace easy {
namespace {

class RateLimit final : public RoleCall<Easy_RateLimit_Params> {
 public:
  using RoleCall::RoleCall;
  using Verdict = RateLimiter::Verdict;
  static constexpr Easy_Field kParams[] = {
      EASY_FIELD(Params, key, "What is limited, such as login:192.0.2.7").FreeName(512),
      EASY_FIELD(Params, limit, "The most calls to allow in a window").Required().Range(1, INT32_MAX),
      EASY_FIELD(Params, window_ms, "A window opens with the first call after the last one closed")
          .Required()
          .Range(1, Milliseconds(std::chrono::days(366)).count())};
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Verdict, allowed, "Whether this call is within the limit"),
      EASY_FIELD(Verdict, remaining, "How many more the window allows"),
      EASY_FIELD(Verdict, retry_after_ms, "After a refusal, the time until the window closes"),
      EASY_FIELD(Verdict, degraded, "Redis could not count the call, so it was let through")};

  static bool Recall(Features& features, const Params& params, std::string_view /*key*/, uint64_t /*hash*/,
                     const Responder& responder) {
    const auto refusal =
        features.limiter.Recall(features.keys.Rate(params.window_ms, View(params.key)), RuleOf(params));
    if (refusal) responder.Succeed(&*refusal);
    return refusal.has_value();
  }

  void Run() override {
    fFeatures.limiter.Take(fFeatures.keys.Rate(GetParams().window_ms, View(GetParams().key)),
                           RuleOf(GetParams()), Deadline(),
                           [this](const Verdict& verdict) { Finish(verdict); });
  }

 private:
  static RateLimiter::Rule RuleOf(const Params& params) {
    return {params.limit, Milliseconds(params.window_ms)};
  }
};

}  // namespace

constinit const Role kRateLimitRole =
    MakeRole<RateLimit>({.code = Easy_RateLimit_Role,
                         .name = "RateLimit",
                         .help = "Allows at most `limit` calls in a window for a key, over all nodes.",
                         .params = ShapeOf<Easy_RateLimit_Params>(RateLimit::kParams),
                         .result = ShapeOf<Easy_RateLimit_Result>(RateLimit::kResult)});

}  // namespace easy
