#include "streaming_stub/device_link/DeviceLink.h"

#include <event2/listener.h>

#include "EasyViews.h"
#include "streaming_stub/device_link/ClientApi.h"
#include "streaming_stub/device_link/DeviceSession.h"

namespace easy::stub {
namespace {

constexpr size_t kMaxHeldInput = size_t{256} << 20;

void Accept(evconnlistener* /*listener*/, int descriptor, sockaddr* peer, int /*size*/, void* link) {
  new Connection(*static_cast<DeviceLink*>(link), FileDescriptor(descriptor), IpAddress::Of(*peer));
}

}  // namespace

DeviceLink::DeviceLink(EventThread& thread, const Module& module, const Throttle& throttle, Listener listener,
                       const std::string& snapshotFolder)
    : fThread(thread),
      fModule(module),
      fThrottle(throttle),
      fListener(std::move(listener)),
      fSnapshots(snapshotFolder) {}

DeviceLink::~DeviceLink() {
  while (const Connection* connection = fConnections.GetHead()) delete connection;
}

void DeviceLink::Configure(LinkRules rules, std::string apiToken) {
  fRules = std::move(rules);
  fApiToken = std::move(apiToken);
}

void DeviceLink::Start() {
  fModule.Dispatch(Easy_RedisGetStatus_Role, nullptr, [this](const Easy_Outcome& outcome) {
    if (outcome.error != QTSS_NoErr) return;
    fMailbox.Post(
        [this, node = std::string(View(ResultOf<Easy_Status_Result>(outcome).node))] { fNodeId = node; });
  });
  evconnlistener_set_cb(fListener.socket.get(), Accept, this);
}

void DeviceLink::OnNotice(QTSS_Role notice, const void* params) {
  if (notice == Easy_SessionSuperseded_Notice) {
    const auto& old = *static_cast<const Easy_DeviceSession_Params*>(params);
    fMailbox.Post([this, serial = std::string(View(old.serial)), session = std::string(View(old.session))] {
      if (Connection* connection = Find(serial, session)) connection->Signal(Task::kKillEvent);
    });
  } else if (notice == Easy_DeviceCommand_Notice) {
    fMailbox.Post([this, command = Command::From(*static_cast<const Easy_DeviceCommand*>(params))] {
      Connection* connection = Find(command.serial, command.session);
      if (connection != nullptr) return connection->device->Commands().Send(command);
      AnswerCommand(fModule, command.id, QTSS_ValueNotFound,
                    "the device is not connected to the device link");
    });
  }
}

void DeviceLink::Serve(Connection& connection, const Frame& frame) {
  if (frame.method.empty() && frame.body.empty()) return Exchange(connection).Ignore();
  if (IsRestCall(frame)) return ServeRestCall(connection, frame);
  Result<Message> message = Message::Parse(frame.body);
  if (!message.Ok()) {
    Complain(connection, message.GetStatus().Message());
    return Exchange(connection).Reject(message.GetStatus());
  }
  if (!DeviceSession::Serve(connection, *message) && !ServeClientMessage(connection, frame, *message)) {
    Exchange(connection, kExceptionAck, message->CSeq())
        .Reject(ErrorNum::kNotImplemented, "no such MessageType", 501);
  }
}

bool DeviceLink::Recharge(size_t before, size_t now) {
  fHeldInput = fHeldInput - before + now;
  return fHeldInput <= kMaxHeldInput;
}

void DeviceLink::Hold(const std::string& serial, Connection& connection) {
  Connection* earlier = std::exchange(fDevices[serial], &connection);
  if (earlier != nullptr && earlier != &connection) earlier->Signal(Task::kKillEvent);
}

void DeviceLink::Release(const std::string& serial, const Connection& connection) {
  if (Find(serial, connection.Id()) != nullptr) fDevices.erase(serial);
}

void DeviceLink::Complain(const Connection& connection, std::string_view problem) {
  if (fComplaints.IsDue())
    Log(LogLevel::kWarning, "device link, from {}: {}", connection.Peer().ToString(), problem);
}

DeviceSession* DeviceLink::FindDevice(const std::string& serial) const {
  const auto held = fDevices.find(serial);
  return held != fDevices.end() ? held->second->device.get() : nullptr;
}

Connection* DeviceLink::Find(const std::string& serial, std::string_view session) const {
  const auto held = fDevices.find(serial);
  return held != fDevices.end() && held->second->Id() == session ? held->second : nullptr;
}

}  // namespace easy::stub
