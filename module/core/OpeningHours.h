#pragma once

#include <bitset>
#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "os/Config.h"

namespace cctz {
class time_zone;
}

namespace easy {

// The minutes of the week in which a site is open, by its own wall clock. Any thread may read it.
class OpeningHours {
 public:
  // From a site's `time_zone` and `hours`. Without hours it is always open.
  static OpeningHours Read(const ConfigSection& site);

  bool IsOpen(std::chrono::system_clock::time_point when = std::chrono::system_clock::now()) const;

 private:
  bool Add(const std::string& span);

  std::shared_ptr<const cctz::time_zone> fZone;  // null when always open
  std::bitset<size_t{7} * 24 * 60> fMinutes;     // from Monday 00:00
};

}  // namespace easy
