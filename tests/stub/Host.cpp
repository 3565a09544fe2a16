#include "tests/stub/Host.h"

#include <fmt/core.h>
#include <poll.h>

#include <csignal>

#include "tests/support/Paths.h"

namespace easy::test {

Wire::Wire(uint16_t port) : fSocket(Connect(port)) {
  if (!fSocket.IsOpen()) throw std::runtime_error("cannot connect to " + Loopback(port));
}

bool Wire::Fill() {
  pollfd readable{fSocket.Get(), POLLIN};
  if (poll(&readable, 1, kPatience.count()) != 1) throw std::runtime_error("the server sent nothing in time");
  const std::string bytes = Receive(fSocket);
  fUnread += bytes;
  return !bytes.empty();
}

Packet Wire::Next() {
  constexpr std::string_view kLength = "Content-Length: ";
  while (fUnread.find("\r\n\r\n") == std::string::npos) {
    if (!Fill()) return {};
  }
  Packet packet{fUnread.substr(0, fUnread.find("\r\n\r\n") + 4)};
  const size_t length = packet.head.find(kLength);
  const size_t size =
      length == std::string::npos ? 0 : std::stoul(packet.head.substr(length + kLength.size()));
  while (fUnread.size() < packet.head.size() + size) {
    if (!Fill()) throw std::runtime_error("the server cut a body short");
  }
  packet.body = fUnread.substr(packet.head.size(), size);
  fUnread.erase(0, packet.head.size() + size);
  return packet;
}

std::string HttpRequest(std::string_view line, std::string_view headers, std::string_view body) {
  return fmt::format("{} HTTP/1.1\r\n{}Content-Length: {}\r\n\r\n{}", line, headers, body.size(), body);
}

Host::Host(const StubOptions& options) {
  Configure(options);
  Start();
}

// A sanitizer's finding in the server shows as its exit status.
Host::~Host() {
  if (!process->IsRunning()) return;
  EXPECT_EQ(Stop(SIGTERM), 0) << process->Errors();
}

void Host::Configure(const StubOptions& options) {
  fLauncher = options.launcher;
  // So that a busy machine fails no call, unless the test says where Redis is and how long to wait.
  const char* patience = options.module.find("redis:") == std::string::npos ? "redis: {timeout: 20s}, " : "";
  folder.Write("stub.yaml",
               fmt::format("api: {{listen: '{}', {}}}\ndevice_link: {{listen: '{}', {}}}\nmodules: "
                           "{{EasyRedisModule: {{{}{}}}}}\n{}",
                           Loopback(apiPort), options.token.empty() ? "" : "token: " + options.token,
                           Loopback(linkPort), options.link, patience, options.module, options.top));
}

void Host::Start() {
  std::vector<std::string> command = fLauncher;
  command.insert(command.end(), {ProgramPath("streaming_stub"), "serve", "-c", file});
  process.emplace(command);
  Await("the server", [&] {
    if (!process->IsRunning()) throw std::runtime_error("the server ended: " + process->Errors());
    return process->Errors().find("serving the API") != std::string::npos &&
           Http("GET /readyz").Status() == 200;
  });
}

int Host::Stop(int signal) {
  process->Signal(signal);
  return process->Wait().value_or(-1);
}

std::string Host::Reload() {
  const size_t before = process->Errors().size();
  process->Signal(SIGHUP);
  std::string said;
  Await("the reload", [&] {
    said = process->Errors().substr(before);
    return said.find("reloaded") != std::string::npos || said.find("old settings") != std::string::npos;
  });
  return said;
}

std::string Host::DashboardLink() const {
  const std::string output = process->Output();
  const std::string link = output.substr(output.find("http://"));
  return link.substr(0, link.find_first_of(" \n"));
}

Packet Host::Http(std::string_view line, std::string_view body, std::string_view headers) const {
  Wire wire(apiPort);
  wire.Send(HttpRequest(line, headers, body));
  return wire.Next();
}

Json Host::Must(const std::string& role, const std::string& json) const {
  const Packet reply = Call(role, json);
  if (reply.Status() != 200) throw std::runtime_error(role + " failed: " + reply.body);
  return reply.Parsed();
}

void Host::AddMediaNode(const std::string& name, const std::string& ip) const {
  Must("SetMediaNode",
       fmt::format(R"({{"node":"{}","ip":"{}","http_port":10008,"rtsp_port":10554,"load":0}})", name, ip));
}

Ended RunStub(std::vector<std::string> arguments, const ProcessOptions& options) {
  arguments.insert(arguments.begin(), ProgramPath("streaming_stub"));
  ChildProcess command(arguments, options);
  const int status = command.Wait().value_or(-1);
  return {status, command.Output(), command.Errors()};
}

}  // namespace easy::test
