#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "tests/support/Eventually.h"
#include "tests/support/TempDir.h"

namespace easy::test {

struct ProcessOptions {
  std::vector<std::string> environment;  // "NAME=value", on top of ours
  std::string directory;                 // ours if empty
};

// A program that is killed when this object goes, or the thread that made it does.
class ChildProcess {
 public:
  // The first word is looked up in PATH. A program that cannot be started exits with 127.
  explicit ChildProcess(std::vector<std::string> command, const ProcessOptions& options = {});
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  pid_t Pid() const { return fPid; }
  void Signal(int signal);
  bool IsRunning();

  // The exit status, or 128 plus the signal that ended it. Nothing if it still runs after `limit`.
  std::optional<int> Wait(Milliseconds limit = kPatience);

  // All that it has written so far.
  std::string Output() const { return fFiles.Read("output"); }
  std::string Errors() const { return fFiles.Read("errors"); }

 private:
  TempDir fFiles;
  pid_t fPid = -1;
  std::optional<int> fStatus;
};

}  // namespace easy::test
