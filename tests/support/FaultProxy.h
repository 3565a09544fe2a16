#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>

#include "tests/support/TcpServer.h"

namespace easy::test {

// Passes TCP on to a loopback port, and misbehaves when told to. Thread-safe.
class FaultProxy {
 public:
  // Bytes on their way.
  struct Chunk {
    int link;               // counts connections from 1
    std::string_view name;  // what the connection has called itself with SETNAME, if anything
    bool toServer;
    std::string bytes;  // a rule may change these...
    bool cut = false;   // ...and have the link closed once they are sent
  };
  // Runs on the link's own thread, and holds that link up while it does.
  using Rule = std::function<void(Chunk&)>;

  explicit FaultProxy(uint16_t target);

  uint16_t Port() const { return fServer.Port(); }
  std::string Url() const { return fServer.Url(); }
  int Accepted() const { return fServer.Accepted(); }

  // Where new links go.
  void Retarget(uint16_t target) { fTarget = target; }
  // Replaces the rule; null passes everything.
  void SetRule(Rule rule);
  // The rule that swallows all traffic of today's links, or of those with that name. New links work.
  void SilenceLinks(const std::string& name = "");

 private:
  void Relay(const FileDescriptor& client);
  void Apply(Chunk& chunk);

  std::atomic<uint16_t> fTarget;
  std::atomic<int> fLinks = 0;
  std::mutex fMutex;
  Rule fRule;
  TcpServer fServer;
};

}  // namespace easy::test
