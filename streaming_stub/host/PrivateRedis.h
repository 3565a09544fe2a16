#pragma once

#include <sys/types.h>

#include <memory>
#include <string>

#include "os/File.h"
#include "task/EventThread.h"

namespace easy::stub {

// A redis-server of this process's own, on a unix socket, with an append-only file. It is started
// again if it dies, and cannot outlive the thread that made this, which must be the event thread.
class PrivateRedis {
 public:
  // Waits until the server takes connections.
  static Result<std::unique_ptr<PrivateRedis>> Start(EventThread& thread, const std::string& folder);
  // Lets the server save, and waits for it.
  ~PrivateRedis();

  std::string Url() const { return "unix://" + fSocket; }

 private:
  PrivateRedis(EventThread& thread, std::string program, std::string folder);

  Status Spawn();
  Status AwaitSocket();
  bool HasExited();
  std::string LastWords() const;
  TimePoint Supervise();

  std::string fProgram;
  std::string fFolder;
  FileDescriptor fFolderHandle;
  std::string fSocket;
  pid_t fProcess = -1;
  TimePoint fNextSpawn;
  FunctionTask fSupervisor;
};

}  // namespace easy::stub
