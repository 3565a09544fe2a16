#pragma once

#include "streaming_stub/host/Module.h"

namespace easy::stub {

// The list of a site's cameras with their state, as JSON. Everyone opens it at the same time of day, so it
// comes from the page cache, and one caller in the cluster builds it.
struct SitePage {
  // Runs `done` once, on any thread. Shut the module down before it goes.
  static void Get(const Module& module, const SitePageSettings& settings, std::string site, bool refresh,
                  std::function<void(SitePage)> done);

  QTSS_Error error = QTSS_NoErr;
  std::string text;    // the page, or the error's message
  std::string source;  // "hit", "stale" or "build"
};

}  // namespace easy::stub
