#include "tests/support/FaultProxy.h"

#include <poll.h>

#include <algorithm>

namespace easy::test {
namespace {

// The argument after SETNAME: each is a line with its length, then a line with its text.
std::string NameIn(std::string_view request) {
  const size_t option = request.find("SETNAME\r\n$");
  if (option == std::string_view::npos) return "";
  const size_t start = request.find('\n', request.find('$', option)) + 1;
  return std::string(request.substr(start, request.find('\r', start) - start));
}

bool Send(const FileDescriptor& socket, const FaultProxy::Chunk& chunk) {
  if (!chunk.trickle) return SendAll(socket, chunk.bytes);
  return std::ranges::all_of(chunk.bytes, [&socket](const char& byte) {
    std::this_thread::sleep_for(std::chrono::microseconds(50));
    return SendAll(socket, {&byte, 1});
  });
}

}  // namespace

FaultProxy::FaultProxy(uint16_t target)
    : fTarget(target), fServer([this](const FileDescriptor& client) { Relay(client); }) {}

void FaultProxy::SetRule(Rule rule) {
  const std::lock_guard lock(fMutex);
  fRule = std::move(rule);
  ++fRuleChanges;
  fRuleChanges.notify_all();
}

void FaultProxy::SilenceLinks(const std::string& name) {
  SetRule([name, last = fLinks.load()](Chunk& chunk) {
    if (chunk.link <= last && (name.empty() || chunk.name == name)) chunk.bytes.clear();
  });
}

void FaultProxy::Apply(Chunk& chunk) {
  std::unique_lock lock(fMutex);
  const Rule rule = fRule;
  const int changes = fRuleChanges;
  lock.unlock();
  if (rule) rule(chunk);
  if (chunk.hold) fRuleChanges.wait(changes);
}

void FaultProxy::Relay(const FileDescriptor& client) {
  const int link = ++fLinks;
  const FileDescriptor server = Connect(fTarget);
  std::string name;
  while (server.IsOpen()) {
    pollfd ends[] = {{client.Get(), POLLIN, 0}, {server.Get(), POLLIN, 0}};
    if (poll(ends, 2, -1) < 0) continue;
    const bool toServer = ends[1].revents == 0;
    std::string bytes = Receive(toServer ? client : server);
    if (bytes.empty()) return;
    if (toServer && name.empty()) name = NameIn(bytes);
    Chunk chunk{link, name, toServer, std::move(bytes)};
    Apply(chunk);
    if (!Send(toServer ? server : client, chunk) || chunk.cut) return;
  }
}

}  // namespace easy::test
