#pragma once

#include <map>
#include <memory>

#include "streaming_stub/host/Address.h"
#include "streaming_stub/host/Framer.h"
#include "task/Socket.h"

namespace easy::stub {

class DeviceLink;
class DeviceSession;

// One peer of the device link: a device, an app or a media server. It hands the link one frame at a
// time, and reads no further while the answer is awaited or the peer is not reading. It deletes itself.
class Connection final : public Task {
 public:
  enum class Then : uint8_t { kGoOn, kClose };

  Connection(DeviceLink& link, FileDescriptor descriptor, const IpAddress& peer);
  ~Connection() override;

  DeviceLink& Link() const { return fLink; }
  const IpAddress& Peer() const { return fPeer; }
  // Unguessable, and never used again.
  const std::string& Id() const { return fId; }
  // Lock it only on the event thread.
  std::weak_ptr<Connection> Handle() const { return fHandle; }

  // Ends the frame in hand, which must be done exactly once. `bytes` may be empty.
  void Answer(std::string_view bytes, Then then);
  // False if the peer is not reading, or is leaving.
  bool MayPush() const;
  // Sends something unasked. Check MayPush() first.
  void Push(std::string_view bytes);

  std::unique_ptr<DeviceSession> device;                 // once it has begun to register
  std::map<std::string, std::function<void()>> hangUps;  // by serial: ends its talkback when it closes

 private:
  int64_t Run() override;
  void Receive();
  void ServeFrames();
  void Refuse(const Status& problem);
  bool IsListening() const;

  DeviceLink& fLink;
  const IpAddress fPeer;
  const std::string fId;
  const int fDescriptor;
  std::shared_ptr<Connection> fHandle;  // owns nothing
  OSQueueElem<Connection> fElem{this};
  Socket fSocket;
  Framer fFramer;
  size_t fCharged = 0;  // to the link's budget for input
  TimePoint fDeadline;
  bool fRunning = false;
  bool fAwaitsAnswer = false;
  bool fClosing = false;
  bool fSaidGoodbye = false;
  bool fPeerEnded = false;
};

}  // namespace easy::stub
