#include "streaming_stub/dashboard/SignIn.h"

#include <fmt/core.h>

#include "os/Secret.h"
#include "os/Text.h"

namespace easy::stub {
namespace {

constexpr size_t kCodeBytes = 12;

std::string KeyEndingAt(int64_t end, std::string_view apiToken) {
  return fmt::format("{}.{}", end, DeriveSecret(apiToken, fmt::format("dashboard session {}", end)));
}

}  // namespace

std::string MakeSessionKey(std::string_view apiToken, std::chrono::sys_seconds now) {
  return KeyEndingAt((now + kSessionLife).time_since_epoch().count(), apiToken);
}

bool IsSessionKey(std::string_view key, std::string_view apiToken, std::chrono::sys_seconds now) {
  const int64_t end = ParseInteger(key.substr(0, key.find('.'))).value_or(0);
  return end > now.time_since_epoch().count() && IsSecret(key, KeyEndingAt(end, apiToken));
}

const std::string& SignInCode::Renew(TimePoint now) {
  fEnd = now + kLife;
  return fCode = RandomHex(kCodeBytes);
}

bool SignInCode::Spend(std::string_view offered, TimePoint now) {
  if (now >= fEnd || !IsSecret(offered, fCode)) return false;
  fEnd = TimePoint::min();
  return true;
}

}  // namespace easy::stub
