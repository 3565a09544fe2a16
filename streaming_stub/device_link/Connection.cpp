#include "streaming_stub/device_link/Connection.h"

#include <array>

#include "os/Text.h"
#include "streaming_stub/device_link/DeviceLink.h"
#include "streaming_stub/device_link/DeviceSession.h"
#include "streaming_stub/device_link/Exchange.h"

namespace easy::stub {
namespace {

using namespace std::chrono_literals;

constexpr size_t kReadBytes = size_t{32} << 10;
constexpr size_t kMaxUnsentBytes = size_t{256} << 10;
constexpr Milliseconds kFirstFrameWithin = 15s;
// Closing with input unread would reset the connection, and the peer could lose our last reply.
constexpr Milliseconds kLinger = 2s;

}  // namespace

Connection::Connection(DeviceLink& link, FileDescriptor descriptor, const IpAddress& peer)
    : Task(link.Thread()),
      fLink(link),
      fPeer(peer),
      fId(RandomHex(16)),
      fDescriptor(descriptor.Get()),
      fHandle(this, [](Connection*) {}),
      fSocket(*this, std::move(descriptor)),
      fDeadline(Now() + std::min(kFirstFrameWithin, link.Rules().idleTimeout)) {
  link.Enrol(fElem);
  Signal(kStartEvent);
}

Connection::~Connection() {
  fHandle.reset();
  fLink.Recharge(fCharged, 0);
  device.reset();
  for (const auto& [serial, hangUp] : hangUps) hangUp();
}

void Connection::Answer(std::string_view bytes, Then then) {
  fSocket.Output() += bytes;
  fAwaitsAnswer = false;
  fDeadline = Now() + fLink.Rules().idleTimeout;
  if (then == Then::kClose) {
    fClosing = true;
    fFramer = Framer();
  }
  if (!fRunning) Signal(kUpdateEvent);
}

bool Connection::MayPush() const { return !fClosing && fSocket.Unsent() <= kMaxUnsentBytes; }

void Connection::Push(std::string_view bytes) {
  fSocket.Output() += bytes;
  Signal(kUpdateEvent);
}

int64_t Connection::Run() {
  const EventFlags events = GetEvents();
  if ((events & kKillEvent) != 0 || !fSocket.Flush().Ok()) return kDelete;
  fRunning = true;
  if ((events & kReadEvent) != 0 && IsListening()) Receive();
  ServeFrames();
  fRunning = false;
  const bool wasBacklogged = fSocket.Unsent() > kMaxUnsentBytes;
  if (!fSocket.Flush().Ok()) return kDelete;
  if (fClosing) device.reset();

  if (wasBacklogged && fSocket.Unsent() <= kMaxUnsentBytes) {
    Signal(kUpdateEvent);  // frames may be waiting
  } else if (!fAwaitsAnswer && fSocket.Unsent() == 0) {
    if (fPeerEnded) return kDelete;
    if (fClosing && !std::exchange(fSaidGoodbye, true)) {
      shutdown(fDescriptor, SHUT_WR);
      fDeadline = Now() + kLinger;
    }
  }
  fSocket.WatchReads(IsListening());
  if (fAwaitsAnswer) return kWait;
  return Now() < fDeadline ? SleepUntil(fDeadline) : kDelete;
}

// A peer that awaits an answer usually sends nothing, so it is watched until it does.
bool Connection::IsListening() const {
  if (fPeerEnded) return false;
  return fClosing || fFramer.Buffered() == 0 || (!fAwaitsAnswer && fSocket.Unsent() <= kMaxUnsentBytes);
}

void Connection::Receive() {
  std::array<char, kReadBytes> buffer;
  const Result<std::string_view> bytes = fSocket.Read(buffer);
  fPeerEnded = !bytes.Ok();
  if (bytes.Ok() && !fClosing) fFramer.Append(*bytes);
}

void Connection::ServeFrames() {
  while (!fClosing && !fAwaitsAnswer && fSocket.Unsent() <= kMaxUnsentBytes) {
    Result<std::optional<Frame>> frame = fFramer.Next();
    if (!frame.Ok()) {
      Refuse(frame.GetStatus());
    } else if (*frame) {
      fAwaitsAnswer = true;
      fLink.Serve(*this, **frame);
    } else {
      if (fFramer.TakeContinue()) fSocket.Output() += "HTTP/1.1 100 Continue\r\n\r\n";
      break;
    }
  }
  const size_t before = std::exchange(fCharged, fFramer.Buffered());
  // Only large frames give way, so heartbeats pass whatever the others hold.
  if (!fLink.Recharge(before, fCharged) && fCharged > kMaxHeadBytes && !fAwaitsAnswer) {
    Refuse({Status::kExhausted, "too many large messages are arriving at once; send it again"});
  }
}

void Connection::Refuse(const Status& problem) { Exchange(*this).Reject(problem); }

}  // namespace easy::stub
