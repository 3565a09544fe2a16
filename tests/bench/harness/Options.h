#pragma once

#include <string>
#include <vector>

#include "os/Clock.h"

namespace easy::bench {

// What the command line asked for. Zero and empty leave it to the workload.
struct Options {
  std::vector<std::string> workloads;
  bool quick = false;
  std::string jsonFile;
  std::string chartFile;
  std::string earlierJsonFile;
  std::string only;
  size_t rounds = 0;
  double seconds = 0;
  size_t minutes = 20;

  size_t Rounds(size_t normally, size_t ifQuick) const {
    if (rounds != 0) return rounds;
    return quick ? ifQuick : normally;
  }
  Milliseconds Length(Milliseconds normally, Milliseconds ifQuick) const {
    if (seconds != 0) return std::chrono::ceil<Milliseconds>(std::chrono::duration<double>(seconds));
    return quick ? ifQuick : normally;
  }
  bool Includes(std::string_view name) const { return only.empty() || only == name; }
};

}  // namespace easy::bench
