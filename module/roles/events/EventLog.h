#pragma once

#include <deque>

#include "module/roles/Services.h"
#include "module/roles/events/Event.h"

namespace easy {

// Writes this node's events to the cluster's log: in order, many to an entry, off the path of the calls
// that caused them, and each once, however Redis comes and goes. Event thread only.
class EventLog {
 public:
  // The start of the arguments of a script that builds on events.lua, and has one more key.
  static Args ScriptHead(const Keys& keys, std::string_view otherKey);

  explicit EventLog(Services& services);

  void Tell(const Event& event);

  // All is written, or writing fails.
  bool IsSettled() const { return fHasFailed || (fEntries.empty() && fOpen.Size() == 0); }
  void Close() { fIsClosed = true; }

 private:
  void Seal();
  TimePoint Flush();
  void OnFlushed(const Status& status);

  Services& fServices;
  const Script fScript;
  EventPacker fOpen;
  std::deque<std::string> fEntries;
  bool fHasDropped = false;
  size_t fFlushing = 0;  // how many entries the current flush has, which never changes between its tries
  int64_t fFlushes = 0;
  TimePoint fNextFlush;  // never, while one is under way
  bool fHasFailed = false;
  bool fIsClosed = false;
  FunctionTask fFlusher;
};

}  // namespace easy
