#pragma once

#include <map>
#include <string>

#include "os/Clock.h"

namespace easy {

// What is remembered for a short while about each stream, by its key. Event thread only.
class RecentWords {
 public:
  // Empty when there is none.
  std::string_view Find(std::string_view key) const {
    const auto found = fWords.find(key);
    return found != fWords.end() && Now() < found->second.lapse ? std::string_view(found->second.text)
                                                                : std::string_view();
  }

  void Set(std::string_view key, std::string text, Milliseconds life) {
    const TimePoint now = Now();
    if (now >= fNextSweep) {
      std::erase_if(fWords, [now](const auto& word) { return word.second.lapse <= now; });
      fNextSweep = now + life;
    }
    fWords[std::string(key)] = {std::move(text), now + life};
  }

 private:
  struct Word {
    std::string text;
    TimePoint lapse;
  };

  std::map<std::string, Word, std::less<>> fWords;
  TimePoint fNextSweep;
};

// Cameras on their way to being live.
struct CameraStarts {
  RecentWords failures;  // why a camera is not worth trying yet
  RecentWords pushes;    // from where to where a device has been told to push
};

}  // namespace easy
