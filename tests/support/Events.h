#pragma once

#include "tests/support/Deployment.h"
#include "tests/support/LoadedModule.h"

namespace easy::test {

// Each event is the words of it that are set, in the order of its fields and without its time.
struct EventPage {
  Words events;
  std::string nextCursor;
  bool missed = false;
};

Answer<EventPage> ListEvents(LoadedModule& module, const std::string& cursor = "", int64_t limit = 0,
                             int64_t waitMs = 0);
// The whole log, or those of its events that begin so.
Words AllEvents(LoadedModule& module, const std::string& start = "");

}  // namespace easy::test
