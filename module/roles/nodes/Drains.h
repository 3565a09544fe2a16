#pragma once

#include <map>

#include "module/core/Gather.h"
#include "module/roles/Services.h"

namespace easy {

// Which media nodes an operator has taken out of placement. No heartbeat would bring that back if Redis
// lost it, so every node keeps a copy, in its state folder too, and the latest word wins a merge.
// Event thread only.
class Drains {
 public:
  explicit Drains(Services& services);

  bool IsDraining(std::string_view node) const;
  // Takes effect here at once, and elsewhere after a merge.
  void Set(std::string_view node, bool isDraining);
  // Reads Redis's copy, and gives it what it lacks.
  void Merge(TimePoint deadline, StatusCallback done);
  // Waits for the state folder to be written.
  void Close() { fFileThread.reset(); }

 private:
  // Twice the wall clock's milliseconds, plus 1 when draining.
  using Scores = std::map<std::string, int64_t, std::less<>>;

  void Exchange(const Scores& newer, TimePoint deadline, StatusCallback done);
  void Load();
  void Save();

  Services& fServices;
  const Script fScript;
  const std::string fPath;
  Scores fScores;
  std::unique_ptr<EventThread> fFileThread;  // made when first needed
};

}  // namespace easy
