#include "streaming_stub/simulator/Fleet.h"

#include <fmt/core.h>

#include "os/Base64.h"
#include "streaming_stub/device_link/Message.h"
#include "streaming_stub/host/Framer.h"

namespace easy::stub {
namespace {

using namespace std::chrono_literals;

constexpr size_t kSnapshotEvery = 6;
constexpr Milliseconds kAnswerWithin = 30s;
constexpr Milliseconds kRedialWithin = 2s;
constexpr Milliseconds kChurnTick = 50ms;

}  // namespace

class Fleet::Device final : public Task {
 public:
  Device(EventThread& thread, Fleet& fleet, bool isNvr, size_t number)
      : Task(thread), fFleet(fleet), fIsNvr(isNvr), fNumber(number) {
    Signal(kStartEvent);
  }

  void Redial(Milliseconds delay) {
    if (std::exchange(fOnline, false)) --fFleet.fStatistics.online;
    fSocket.reset();
    fFramer = Framer();
    fSentAt.reset();
    fDue = Now() + delay;
    Signal(kUpdateEvent);
  }

  // At a random point of the interval, or a fleet that started together would beat together for ever.
  void Reschedule() {
    if (fOnline && !fSentAt) fDue = Now() + UpTo(fFleet.fOptions.heartbeat);
    Signal(kUpdateEvent);
  }

 private:
  int64_t Run() override {
    const bool readable = (GetEvents() & kReadEvent) != 0;
    Status status = fSocket && readable ? Receive() : Status();
    if (status.Ok() && Now() >= fDue) status = Act();
    if (status.Ok() && fSocket) status = fSocket->Flush();
    if (!status.Ok()) {
      ++fFleet.fStatistics.failures;
      fFleet.fStatistics.lastFailure = status.Message();
      Redial(kRedialWithin / 2 + UpTo(kRedialWithin / 2));
    }
    return SleepUntil(fDue);
  }

  Milliseconds UpTo(Milliseconds most) const { return Milliseconds(fFleet.fRandom() % (most.count() + 1)); }

  Status Act() {
    if (fSentAt) return {Status::kFailed, "the server does not answer"};
    if (!fSocket) {
      Result<std::unique_ptr<Socket>> socket = Socket::Connect(*this, fFleet.fServer, nullptr);
      if (!socket.Ok()) return socket.GetStatus();
      fSocket = std::move(*socket);
    }
    const bool snaps = ++fCSeq % kSnapshotEvery == 0 && fOnline && !fFleet.fSnapshot.empty();
    fSocket->Output() += (snaps ? Snapshot() : Register()).Encode(kRequestLine);
    fSentAt = Now();
    fDue = *fSentAt + kAnswerWithin;
    return {};
  }

  Message Request(std::string_view type) const {
    Message message = Message::Request(type, std::to_string(fCSeq), nullptr);
    message.header["AppType"] = fIsNvr ? "EasyNVR" : "EasyCamera";
    message.header["TerminalType"] = "ARM_Linux";
    message.body["Serial"] = fmt::format("{}{}{}", fFleet.fOptions.prefix, fIsNvr ? "nvr" : "cam", fNumber);
    return message;
  }

  Message Register() const {
    Message message = Request("MSG_DS_REGISTER_REQ");
    message.body["Name"] = fmt::format("{} {}", fIsNvr ? "Recorder" : "Camera", fNumber);
    message.body["Tag"] = "simulated";
    message.body["Token"] = fFleet.fOptions.secret;
    if (!fIsNvr) return message;
    message.body["ChannelCount"] = std::to_string(fFleet.fOptions.channels);
    for (size_t number = 1; number <= fFleet.fOptions.channels; ++number) {
      Json& channel = message.body["Channels"].emplace_back();
      channel["Channel"] = std::to_string(number);
      channel["Name"] = fmt::format("Room {}", number);
      channel["Status"] = "online";
    }
    return message;
  }

  Message Snapshot() const {
    Message message = Request("MSG_DS_POST_SNAP_REQ");
    message.body["Type"] = "JPEG";
    if (const size_t channels = fFleet.fOptions.channels; fIsNvr && channels > 0) {
      message.body["Channel"] = std::to_string(1 + (fCSeq / kSnapshotEvery - 1) % channels);
    }
    message.body["Image"] = fFleet.fSnapshot;
    return message;
  }

  Status Receive() {
    std::array<char, 16384> buffer;
    const Result<std::string_view> bytes = fSocket->Read(buffer);
    if (!bytes.Ok()) return bytes.GetStatus();
    fFramer.Append(*bytes);
    for (;;) {
      const Result<std::optional<Frame>> frame = fFramer.Next();
      if (!frame.Ok() || !*frame) return frame.GetStatus();
      Result<Message> message = Message::Parse((*frame)->body);
      if (!message.Ok()) return {Status::kFailed, "the server is not a device link"};
      if (message->Type().ends_with("_REQ")) {
        Obey(*message);
      } else if (Status taken = TakeAck(*message); !taken.Ok()) {
        return taken;
      }
    }
  }

  Status TakeAck(const Message& ack) {
    if (Scalar(ack.header, "ErrorNum") != "200" || !fSentAt) {
      return {Status::kFailed,
              fmt::format("{} {}", Scalar(ack.header, "ErrorString"), Scalar(ack.header, "ErrorDetail"))};
    }
    FleetStatistics& statistics = fFleet.fStatistics;
    const TimePoint sentAt = *std::exchange(fSentAt, std::nullopt);
    if (std::exchange(fOnline, true)) {
      ++statistics.heartbeats;
      statistics.latencies.push_back(std::chrono::duration_cast<std::chrono::microseconds>(Now() - sentAt));
      fDue = sentAt + fFleet.fOptions.heartbeat;
    } else {
      ++statistics.registrations;
      ++statistics.online;
      if (!std::exchange(fReached, true)) ++statistics.reached;
      Reschedule();
    }
    return {};
  }

  // MSG_SD_X_REQ is answered with MSG_DS_X_ACK, and the route turned round.
  void Obey(Message& command) {
    ++fFleet.fStatistics.commands;
    std::string type = command.Type();
    type.replace(type.size() - 3, 3, "ACK").replace(0, std::string_view("MSG_SD").size(), "MSG_DS");
    const Json from = command.body["From"];
    command.body["From"] = command.body["To"];
    command.body["To"] = from;
    command.body.erase("AudioData");
    fSocket->Output() +=
        Message::Ack(type, command.CSeq(), ErrorNum::kOk, std::move(command.body)).Encode(kOkLine);
  }

  Fleet& fFleet;
  const bool fIsNvr;
  const size_t fNumber;
  std::unique_ptr<Socket> fSocket;
  Framer fFramer;
  size_t fCSeq = 0;
  bool fOnline = false;
  bool fReached = false;
  std::optional<TimePoint> fSentAt;  // of the request that awaits its answer
  TimePoint fDue;
};

Fleet::Fleet(EventThread& thread, const SocketAddress& server, FleetOptions options)
    : fServer(server),
      fOptions(std::move(options)),
      fSnapshot(EncodeBase64(fOptions.snapshot)),
      fChurner(thread, [this] { return Churn(); }) {
  for (size_t i = 1; i <= fOptions.cameras; ++i)
    fDevices.push_back(std::make_unique<Device>(thread, *this, false, i));
  for (size_t i = 1; i <= fOptions.nvrs; ++i)
    fDevices.push_back(std::make_unique<Device>(thread, *this, true, i));
  if (fOptions.churn > 0 && !fDevices.empty()) fChurner.Wake();
}

Fleet::~Fleet() = default;

void Fleet::ReconnectAll() {
  for (const std::unique_ptr<Device>& device : fDevices) device->Redial(0ms);
}

void Fleet::SetHeartbeat(Milliseconds interval) {
  fOptions.heartbeat = interval;
  for (const std::unique_ptr<Device>& device : fDevices) device->Reschedule();
}

TimePoint Fleet::Churn() {
  const auto due =
      static_cast<size_t>(std::chrono::duration<double>(Now() - fStarted).count() * fOptions.churn);
  for (; fChurned < due; ++fChurned) fDevices[fRandom() % fDevices.size()]->Redial(0ms);
  return Now() + kChurnTick;
}

}  // namespace easy::stub
