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
    // A rule may change the rest.
    std::string bytes;
    bool hold = false;     // stop the link until the rule is replaced; the bytes are sent then
    bool trickle = false;  // send them one at a time
    bool cut = false;      // close the link once they are sent

    bool Has(std::string_view text) const { return bytes.find(text) != std::string::npos; }
  };
  // Runs on the link's own thread, and holds that link up while it does.
  using Rule = std::function<void(Chunk&)>;

  explicit FaultProxy(uint16_t target);
  ~FaultProxy() { SetRule(nullptr); }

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
  std::atomic<int> fRuleChanges = 0;
  TcpServer fServer;
};

}  // namespace easy::test
