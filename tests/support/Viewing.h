// The roles of EasyViewing.h, with results that own their text.
#pragma once

#include "tests/support/LoadedModule.h"

namespace easy::test {

inline const std::string kTokenKey = "a token key that is long enough for HS256";
// For the settings of instances that share a Redis.
inline const std::string kSharedKey = "viewing: {token_key: " + kTokenKey + "}\n";

struct Pass {
  std::string token, rtspUrl, hlsUrl;
};

struct Verdict {
  bool allowed = false;
  std::string viewer, reason;
  int64_t streams = 0;
};

struct ViewPage {
  std::vector<std::string> views;  // "viewer serial/channel"
  std::string nextCursor;
};

// All are about channel 1.
Answer<Pass> IssueToken(LoadedModule& module, const std::string& viewer, const std::string& serial,
                        int64_t ttlMs = 0);
Verdict CheckToken(LoadedModule& module, const std::string& token, const std::string& serial,
                   const std::string& view = "", bool playing = false);
Outcome EndView(LoadedModule& module, const std::string& viewer, const std::string& view);
Outcome RevokeViewer(LoadedModule& module, const std::string& viewer, bool lift = false);
ViewPage ListViews(LoadedModule& module, const std::string& viewer = "", const std::string& cursor = "",
                   int64_t limit = 0);
// AllowPush or CheckPush, for the device "cam".
Outcome Push(LoadedModule& module, QTSS_Role role, const std::string& from, int64_t port = 8554);

}  // namespace easy::test
