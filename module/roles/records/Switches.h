#pragma once

#include <map>

#include "module/core/Gather.h"
#include "module/roles/Services.h"

namespace easy {

// Names that an operator has switched on or off. No heartbeat would bring that back if Redis lost it, so
// every node keeps a copy, in its state folder too, and the latest word wins a merge. IsOn() is for any
// thread, and all else for the event thread.
class Switches {
 public:
  static constexpr Milliseconds kLife = std::chrono::days(30);
  enum Memory { kLasting, kForgottenAfterLife };

  Switches(Services& services, std::string key, std::string_view file, Memory memory);

  bool IsOn(std::string_view name) const;
  bool Knows(std::string_view name) const { return fScores.contains(name); }
  size_t Count() const { return fScores.size(); }
  // Takes effect here at once, and elsewhere after a merge.
  void Set(std::string_view name, bool isOn);
  // What to tell the operator of the merge that follows.
  static Status AfterSet(const Status& merged);
  // Reads Redis's copy, and gives it what it lacks.
  void Merge(TimePoint deadline, StatusCallback done);
  // The same for the last seconds' words, and for all only if the copies then differ in size.
  void MergeRecent(TimePoint deadline, StatusCallback done);
  // Waits for the state folder to be written.
  void Close() { fFileThread.reset(); }

 private:
  // Twice the wall clock's milliseconds, plus 1 when on.
  using Scores = std::map<std::string, int64_t, std::less<>>;

  void Exchange(int64_t leastWanted, TimePoint deadline, ReplyCallback done);
  void Learn(Reply scores);
  int64_t LeastKept() const;
  void Load();
  void Save();

  Services& fServices;
  const Script fScript;
  const std::string fKey;
  const std::string fPath;
  const Memory fMemory;
  mutable OSMutex fMutex;  // held to change the scores, and to read them on another thread
  Scores fScores;
  Scores fUnsent;
  std::atomic<bool> fIsSaveDue = false;
  std::unique_ptr<EventThread> fFileThread;  // made when first needed
};

}  // namespace easy
