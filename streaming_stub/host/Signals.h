#pragma once

#include <functional>

#include "os/File.h"
#include "task/EventThread.h"

namespace easy::stub {

// Turns SIGTERM, SIGINT and SIGHUP into calls on the event thread, and ignores SIGPIPE. Make it before
// any other thread: a signal that comes during start-up then waits for the loop.
class Signals {
 public:
  Signals(EventThread& thread, std::function<void(int number)> handler);

 private:
  void Read() const;

  std::function<void(int)> fHandler;
  FileDescriptor fDescriptor;
  EventPointer fWatch;
};

}  // namespace easy::stub
