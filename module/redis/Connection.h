#pragma once

#include <memory>
#include <optional>
#include <string>

#include "module/redis/RedisContext.h"
#include "module/redis/ReplyReader.h"
#include "task/Socket.h"

namespace easy {

// The server at the far end of a link, and what the link is for.
struct Peer {
  Endpoint endpoint;
  std::string_view clientName;  // as CLIENT LIST shows it
  bool isSentinel = false;
  bool mustBeMaster = false;

  std::string Describe() const { return (isSentinel ? "Sentinel at " : "Redis at ") + endpoint.ToString(); }
};

// What a server says of itself.
struct Greeting {
  int64_t clientId = 0;
  bool isCluster = false;
};

// One attempt to reach a peer, and the stream that comes of it: name lookup, each address in turn,
// TLS, and the handshake. Its task owns it.
class Connection {
 public:
  Connection(Task& task, RedisContext& context, const Peer& peer);

  // Call on each of the task's runs until IsOpen(), and by Deadline(). A failure is final.
  Status Advance();
  TimePoint Deadline() const { return fDeadline; }
  bool IsOpen() const { return fSocket && fRepliesDue == 0; }
  const Greeting& GetGreeting() const { return fGreeting; }

  // Once open: takes in what has arrived, and tells how many bytes that was.
  Result<size_t> Receive();
  ReplyReader& Replies() { return *fReader; }
  Socket& GetSocket() { return *fSocket; }

 private:
  Status Dial();
  Status Greet();
  Status Judge(Reply reply);
  Status Explain(const Status& failure) const;
  Status Overdue() const;

  Task& fTask;
  RedisContext& fContext;
  const Peer& fPeer;
  std::optional<Addresses> fUntried;  // the next one is last
  std::unique_ptr<Socket> fSocket;
  std::optional<ReplyReader> fReader;
  TimePoint fDeadline;
  int fRepliesDue = 0;
  bool fWasAccepted = false;
  Greeting fGreeting;
};

}  // namespace easy
