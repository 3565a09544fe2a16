#pragma once

#include "module/roles/Services.h"

namespace easy {

// Finds the keys of old servers, which put themselves in no directory, with a paced SCAN of each
// master. Tracking reports them from then on; where it is refused, the scan repeats. Event thread only.
class NodeScanner {
 public:
  // `onKey` hears each key, and `onEnd` the end of each pass.
  NodeScanner(Services& services, std::function<void(std::string_view)> onKey, std::function<void()> onEnd);

  void Restart();
  // A pass that Restart() asked for is under way.
  bool IsSearching() const { return fIsSearching; }

 private:
  TimePoint Step();
  void OnPage(const Result<Reply>& page);

  Router& fRouter;
  std::string fPattern;
  std::function<void(std::string_view)> fOnKey;
  std::function<void()> fOnEnd;
  std::vector<Slot> fMastersLeft;
  std::string fCursor;
  int64_t fPass = 0;
  bool fIsSearching = false;
  bool fIsOwed = false;  // a whole pass
  TimePoint fNextStep;
  FunctionTask fStepper;
};

}  // namespace easy
