#pragma once

#include <string>
#include <string_view>

#include "os/Clock.h"

namespace easy::stub {

// A dashboard session's key is "<when it ends>.<a digest of that under the API token>". Nothing is stored,
// so it holds through a restart and at every node with that token, and a new token ends them all.
constexpr std::chrono::days kSessionLife{7};
std::string MakeSessionKey(std::string_view apiToken, std::chrono::sys_seconds now);
bool IsSessionKey(std::string_view key, std::string_view apiToken, std::chrono::sys_seconds now);

// What the link that start-up prints carries in place of the API token. It is good once, and briefly.
class SignInCode {
 public:
  static constexpr std::chrono::minutes kLife{10};

  // Any earlier code ends.
  const std::string& Renew(TimePoint now);
  bool Spend(std::string_view offered, TimePoint now);

 private:
  std::string fCode;
  TimePoint fEnd = TimePoint::min();
};

}  // namespace easy::stub
