#include "streaming_stub/api/Throttle.h"

#include "EasyViews.h"

namespace easy::stub {

void Throttle::OnFailedAuthentication(std::string_view address, Verdict done) const {
  fModule.RecordCall("Authentication", address, Now(), Module::kFailed);
  Count(std::string("stub:auth:").append(address), fLimits.failedAuthPerMinute, std::move(done));
}

void Throttle::OnTokenRequest(std::string_view viewer, Verdict done) const {
  Count(std::string("stub:token:").append(viewer), fLimits.tokensPerMinute, std::move(done));
}

void Throttle::Count(const std::string& key, int64_t perMinute, Verdict done) const {
  if (perMinute == 0) return done(0);
  const Easy_RateLimit_Params params{sizeof params, Text(key), perMinute, 60'000};
  fModule.Dispatch(Easy_RateLimit_Role, &params, [done = std::move(done)](const Easy_Outcome& outcome) {
    const Milliseconds wait(
        outcome.error == QTSS_NoErr ? ResultOf<Easy_RateLimit_Result>(outcome).retry_after_ms : 0);
    done(std::chrono::ceil<std::chrono::seconds>(wait).count());
  });
}

}  // namespace easy::stub
