#include "tests/support/RedisServer.h"

#include <fmt/core.h>

#include <csignal>
#include <cstdlib>
#include <sstream>

#include "tests/support/Loopback.h"

namespace easy::test {
namespace {

std::string PortLines(uint16_t port, const Certificates* tls) {
  if (tls == nullptr) return fmt::format("port {}\n", port);
  return fmt::format(
      "port 0\ntls-port {}\ntls-ca-cert-file {}\ntls-cert-file {}\ntls-key-file {}\n"
      "tls-replication yes\ntls-cluster yes\n",
      port, tls->CaFile(), tls->CertFile(), tls->KeyFile());
}

}  // namespace

RedisServer::RedisServer(const RedisOptions& options)
    : fPort(FreePort()),
      fScheme(options.tls != nullptr ? "rediss://" : "redis://"),
      fClient(SocketPath(), options.password) {
  std::string config = PortLines(fPort, options.tls);
  config += fmt::format("bind 127.0.0.1\nunixsocket {}\ndir {}\n", SocketPath(), fFolder.Path());
  if (!options.password.empty()) config += fmt::format("requirepass \"{}\"\n", options.password);
  if (!options.sentinel) {
    config += fmt::format("save \"\"\nrepl-diskless-sync-delay 0\nmasterauth \"{}\"\n", options.password);
  }
  const char* chosen = std::getenv("EASY_REDIS_SERVER");
  fCommand = {chosen != nullptr ? chosen : "redis-server",
              fFolder.Write("redis.conf", config + options.config + "\n")};
  if (options.sentinel) fCommand.emplace_back("--sentinel");
  Start();
}

std::string RedisServer::Address() const { return Loopback(fPort); }

void RedisServer::Start() {
  fProcess.emplace(fCommand);
  Await(fCommand.front(), [this] {
    if (!fProcess->IsRunning()) {
      throw std::runtime_error(fCommand.front() + " did not start: " + fProcess->Output() +
                               fProcess->Errors());
    }
    return !Try({"INFO", "server"}).error;
  });
}

void RedisServer::Restart() {
  Kill();
  Start();
}

void RedisServer::Freeze() { fProcess->Signal(SIGSTOP); }
void RedisServer::Thaw() { fProcess->Signal(SIGCONT); }

std::string RedisServer::Info(const std::string& field) {
  const std::string info = Run({"INFO", "all"}).text;
  const size_t line = info.find("\n" + field + ":");
  if (line == std::string::npos) return "";
  const size_t start = line + field.size() + 2;
  return info.substr(start, info.find('\r', start) - start);
}

double RedisServer::InfoNumber(const std::string& field) { return std::stod(Info(field)); }

int64_t RedisServer::Calls(const std::string& command) {
  const std::string statistics = Info("cmdstat_" + command);
  return statistics.empty() ? 0 : std::stoll(statistics.substr(statistics.find('=') + 1));
}

std::vector<std::map<std::string, std::string>> RedisServer::Clients(const std::string& name) {
  std::vector<std::map<std::string, std::string>> clients;
  std::istringstream list(Run({"CLIENT", "LIST"}).text);
  for (std::string line; std::getline(list, line);) {
    std::map<std::string, std::string> fields;
    std::istringstream words(line);
    for (std::string word; words >> word;) {
      const size_t equals = word.find('=');
      fields[word.substr(0, equals)] = word.substr(equals + 1);
    }
    if (fields["name"] == name) clients.push_back(std::move(fields));
  }
  return clients;
}

}  // namespace easy::test
