#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/Certificates.h"
#include "tests/support/ChildProcess.h"
#include "tests/support/RedisClient.h"

namespace easy::test {

struct RedisOptions {
  std::string config;                 // further lines of redis.conf
  std::string password;               // of the default user
  const Certificates* tls = nullptr;  // the port speaks only TLS, and asks for a client certificate
  bool sentinel = false;
};

// A running redis-server, or the program that EASY_REDIS_SERVER names, on a free port and a unix socket.
// It saves nothing unless told to. Checks use the unix socket. One thread at a time.
class RedisServer {
 public:
  explicit RedisServer(const RedisOptions& options = {});

  uint16_t Port() const { return fPort; }
  std::string Address() const;
  std::string Url() const { return fScheme + Address(); }
  std::string SocketPath() const { return fFolder.Path("redis.sock"); }
  const TempDir& Folder() const { return fFolder; }
  pid_t Pid() const { return fProcess->Pid(); }
  bool IsRunning() const { return fProcess.has_value(); }

  // Start() returns once the server answers, if only with LOADING. Kill() is a crash.
  void Start();
  void Kill() { fProcess.reset(); }
  void Restart();
  void Freeze();
  void Thaw();

  RedisReply Try(const Words& command) { return fClient.Try(command); }
  RedisReply Run(const Words& command) { return fClient.Run(command); }

  // A field of INFO, empty if there is none; and the number it starts with.
  std::string Info(const std::string& field);
  double InfoNumber(const std::string& field);
  // How often a command, in lower case, has run. Those inside scripts count.
  int64_t Calls(const std::string& command);
  // The fields that CLIENT LIST shows for each connection of that name.
  std::vector<std::map<std::string, std::string>> Clients(const std::string& name);

 private:
  TempDir fFolder;
  uint16_t fPort;
  std::string fScheme;
  Words fCommand;
  std::optional<ChildProcess> fProcess;
  RedisClient fClient;
};

}  // namespace easy::test
