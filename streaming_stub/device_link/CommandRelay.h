#pragma once

#include <list>
#include <vector>

#include "streaming_stub/device_link/Connection.h"
#include "streaming_stub/device_link/Message.h"
#include "streaming_stub/host/Module.h"

namespace easy::stub {

// The module's DeviceCommand notice, in EasyCMS's words.
struct Command {
  enum class Talk : uint8_t { kNone, kStart, kData, kStop };

  static Command From(const Easy_DeviceCommand& notice);

  int64_t id = 0;
  std::string serial;
  std::string session;
  std::string_view type;  // empty for a kind that this host does not know
  Json body;
  Talk talk = Talk::kNone;
  std::string client;
  int64_t kind = 0;
  int64_t channel = 0;
  Endpoint node;  // where to push
};

void AnswerCommand(const Module& module, int64_t id, QTSS_Error error, std::string_view message = {});

// Sends one device its commands, and gives the module its answers. The module does the timing out.
class CommandRelay {
 public:
  explicit CommandRelay(Connection& connection) : fConnection(connection) {}
  ~CommandRelay();

  void Send(const Command& command);
  // One that matches no command is late, and is dropped.
  void TakeAck(const Message& ack);

 private:
  struct Awaited {
    int64_t id;
    std::string route;  // sent as From, which comes back as To
    std::string cseq;
    bool startsTalk;
    TimePoint sentAt = Now();
  };

  void AllowPush(const Command& command) const;
  bool AdmitsTalk(const Command& command);
  void Answer(int64_t id, QTSS_Error error, std::string_view message = {}) const;

  Connection& fConnection;
  uint64_t fSent = 0;
  std::list<Awaited> fAwaited;  // oldest first
  std::string fTalker;
  TimePoint fTalkEnds;
};

}  // namespace easy::stub
