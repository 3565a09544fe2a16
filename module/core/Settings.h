#pragma once

#include <string_view>

#include "module/redis/RedisOptions.h"
#include "os/Config.h"

namespace easy {

class Cameras;

struct StatisticsSettings {
  bool enabled = true;
  Milliseconds slowCall{2000};
};

struct HealthSettings {
  Milliseconds interval{10'000};
  Milliseconds grace{5000};
  Milliseconds flapWindow{300'000};
  Milliseconds takeover{10'000};
  Milliseconds maxAge{60'000};
};

// The module's part of the configuration.
struct Settings {
  // The mapping at the dotted `section` of `yaml`, which begins on `line` of `file`.
  static Result<Settings> Parse(std::string_view yaml, std::string_view file, int64_t line,
                                std::string_view section);

  // Takes over what can change while running, and gives the changed keys that cannot.
  std::vector<std::string> Adopt(const Settings& next);

  RedisOptions redis;
  struct Rounds {
    bool archive = true;
    std::string archiveFile;  // empty for the one in the state folder
    Milliseconds linger{3'600'000};
  } rounds;
  bool namesRedis = false;
  int64_t maxPending = 65536;
  Milliseconds deviceTtl{150'000};
  Milliseconds streamTtl{150'000};
  Milliseconds nodeTtl{15'000};
  Milliseconds reservationTtl{15'000};
  Milliseconds commandTimeout{3000};
  int64_t cacheMegabytes = 64;
  std::string tokenKey;    // empty for the one in the state folder
  int64_t maxStreams = 0;  // of one viewer at once; 0 for no cap
  int64_t recordedViews = 100'000;
  std::shared_ptr<const Cameras> cameras;
  Milliseconds pageRefreshInterval{10'000};
  StatisticsSettings statistics;
  HealthSettings health;
  ConfigValues values;
};

}  // namespace easy
