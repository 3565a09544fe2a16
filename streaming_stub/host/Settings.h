#pragma once

#include <string>
#include <string_view>

#include "os/Config.h"
#include "streaming_stub/device_link/LinkRules.h"
#include "streaming_stub/host/Log.h"
#include "streaming_stub/video/VideoSettings.h"

namespace easy::stub {

// Where in the file the module's keys are. It judges them itself.
constexpr std::string_view kModuleSection = "modules.EasyRedisModule";

// Over all nodes; 0 is no limit.
struct RateLimits {
  int64_t failedAuthPerMinute = 60;  // from one address
  int64_t tokensPerMinute = 300;     // for one viewer
};

struct SitePageSettings {
  Milliseconds ttl{10'000};
  std::vector<std::string> profileFields;
  uint64_t edition = 0;  // of all the settings that a page is made from
};

// The host's part of the configuration file, with the file's text for the module to read its own.
struct Settings {
  // The defaults, if `file` is empty.
  static Result<Settings> Load(const std::string& file);
  static Result<Settings> Parse(std::string yaml, const std::string& file);

  // The keys in which `wanted` differs from these, and which a running server cannot change.
  std::vector<std::string> NeedingRestart(const Settings& wanted) const;

  std::string file;
  std::string yaml;
  ConfigValues values;

  std::string stateDir = "state";
  std::string advertise;
  LogSettings log;
  Endpoint apiListen{"127.0.0.1", 10080};
  std::string apiToken;  // empty for the one in the state folder
  Endpoint linkListen{"127.0.0.1", 10000};
  int64_t linkAdvertisePort = 0;  // 0 for the one that it listens on
  LinkRules linkRules;
  RateLimits rateLimits;
  SitePageSettings sitePage;
  VideoSettings video;
};

}  // namespace easy::stub
