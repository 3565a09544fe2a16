#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/ChildProcess.h"
#include "tests/support/Loopback.h"

namespace easy::test {

using Json = nlohmann::json;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kToken = "test-token";
// The header that carries it.
constexpr std::string_view kBearer = "Authorization: Bearer test-token\r\n";

// What came over a Wire. It is empty at the end of the stream.
struct Packet {
  std::string head;
  std::string body;

  int Status() const { return head.starts_with("HTTP/") ? std::stoi(head.substr(9)) : 0; }
  Json Parsed() const { return Json::parse(body); }
};

// A blocking connection that reads HTTP's framing, with none of the product's code.
class Wire {
 public:
  explicit Wire(uint16_t port);

  const FileDescriptor& Socket() const { return fSocket; }
  bool Send(std::string_view bytes) const { return SendAll(fSocket, bytes); }
  // Throws if nothing comes in time.
  Packet Next();
  bool Ends() { return Next().head.empty(); }

 private:
  bool Fill();

  FileDescriptor fSocket;
  std::string fUnread;
};

// `line` is "GET /path".
std::string HttpRequest(std::string_view line, std::string_view headers, std::string_view body = "");

struct StubOptions {
  std::string module;  // the module's keys, as "a: 1, b: {c: 2}"
  std::string link;    // the device link's, alike
  std::string top;     // whole lines
  std::string token{kToken};
  std::vector<std::string> launcher;  // goes before the command
};

// A `streaming_stub serve` that is ready, on free ports and with a state folder of its own.
class Host {
 public:
  explicit Host(const StubOptions& options = {});
  ~Host();

  void Configure(const StubOptions& options);
  void Start();
  // Gives the exit status.
  int Stop(int signal);
  // Sends SIGHUP, and gives what the server logged about it.
  std::string Reload();

  // As it was printed at the start.
  std::string DashboardLink() const;

  Packet Http(std::string_view line, std::string_view body = "", std::string_view headers = kBearer) const;
  Packet Call(const std::string& role, const std::string& json = "") const {
    return Http("POST /v1/" + role, json);
  }
  // The result; throws unless the call succeeds.
  Json Must(const std::string& role, const std::string& json = "") const;
  void AddMediaNode(const std::string& name, const std::string& ip = "192.0.2.5") const;

  const TempDir folder;
  const std::string file = folder.Path("stub.yaml");
  const uint16_t apiPort = FreePort();
  const uint16_t linkPort = FreePort();
  std::optional<ChildProcess> process;

 private:
  std::vector<std::string> fLauncher;
};

// How a command ended.
struct Ended {
  int status;
  std::string output;
  std::string errors;
};
Ended RunStub(std::vector<std::string> arguments, const ProcessOptions& options = {});

}  // namespace easy::test
