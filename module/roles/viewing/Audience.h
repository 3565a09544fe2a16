#pragma once

#include <map>

#include "module/core/Batcher.h"
#include "module/roles/viewing/ViewRecord.h"

namespace easy {

// Who is watching now. Memory decides at once, and Redis, which counts for all nodes, is told afterwards:
// a playback that it finds to be over the cap is refused from its next check on. For any thread.
class Audience {
 public:
  struct Seats {
    bool isAdmitted = true;
    int64_t taken = 0;
    bool areFull = false;
  };

  explicit Audience(Services& services);

  // Counts the playback that `check` names, if it names one.
  Seats Admit(const std::string& viewer, const Easy_CheckToken_Params& check);
  void End(const std::string& viewer, std::string_view view);
  void SetCap(int64_t cap) { fCap = cap; }

 private:
  struct Playback {
    TimePoint lapse;
    TimePoint nextWord;  // to Redis
    bool isRefused = false;
  };
  using Playbacks = std::map<std::string, Playback, std::less<>>;

  struct Word {
    std::string viewer;
    std::string view;
    bool isOn;
    std::string entry;  // for the record, with the first word
  };

  void Tell(const Word& word);
  void OnCounted(const Word& word, const Result<Reply>& verdict);
  void DropLapsed(Playbacks& playbacks, TimePoint now);
  void SweepSome(TimePoint now);
  TimePoint Run();

  Services& fServices;
  std::atomic<int64_t> fCap;
  OSMutex fMutex;  // guards the three members below
  std::map<std::string, Playbacks> fViewers;
  size_t fPlaybacks = 0;
  std::vector<Word> fWords;

  TimePoint fNextSweep;
  std::string fNextSwept;
  Batcher fCounter;
  ViewRecord fRecord;
  FunctionTask fRunner;
};

}  // namespace easy
