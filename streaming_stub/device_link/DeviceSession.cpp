#include "streaming_stub/device_link/DeviceSession.h"

#include "EasyViews.h"
#include "os/Text.h"
#include "streaming_stub/device_link/DeviceLink.h"

namespace easy::stub {
namespace {

// Any message is a sign of life, but talkback is acknowledged fifty times a second.
constexpr Milliseconds kLeastAnnounceGap{100};
// A camera lists no channels, and may have a few.
constexpr int64_t kUnlistedChannels = 16;

}  // namespace

bool DeviceSession::Serve(Connection& connection, const Message& message) {
  const std::string type = message.Type();
  const bool isRegister = type == "MSG_DS_REGISTER_REQ";
  const bool isSnapshot = type == "MSG_DS_POST_SNAP_REQ";
  if (!isRegister && !isSnapshot && !(type.starts_with("MSG_DS_") && type.ends_with("_ACK"))) return false;
  const Exchange exchange(connection,
                          isRegister   ? "MSG_SD_REGISTER_ACK"
                          : isSnapshot ? "MSG_SD_POST_SNAP_ACK"
                                       : kExceptionAck,
                          message.CSeq());
  DeviceSession* device = connection.device.get();
  if (device == nullptr) {
    isRegister ? Register(exchange, message) : exchange.Reject(ErrorNum::kUnauthorized, "register first");
  } else if (!isRegister && !isSnapshot) {
    device->KeepOnline();
    device->fCommands.TakeAck(message);
    exchange.Ignore();
  } else if (const std::string serial = Scalar(message.body, "Serial");
             !serial.empty() && serial != device->fRegistration.Serial()) {
    exchange.Fail(ErrorNum::kForbidden, "a device can speak only for the serial that it registered");
  } else {
    isRegister ? device->Heartbeat(exchange, message) : device->PostSnapshot(exchange, message);
  }
  return true;
}

DeviceSession::DeviceSession(Connection& connection, Registration registration)
    : fConnection(connection), fRegistration(std::move(registration)), fCommands(connection) {}

DeviceSession::~DeviceSession() {
  DeviceLink& link = fConnection.Link();
  link.Release(fRegistration.Serial(), fConnection);
  const Easy_DeviceSession_Params params{sizeof params, Text(fRegistration.Serial()), Text(fConnection.Id())};
  link.GetModule().Dispatch(Easy_RedisDelDevice_Role, &params);
}

std::optional<int64_t> DeviceSession::SnapshotChannel(std::string_view given) const {
  const int64_t channel = given.empty() ? 1 : ParseInteger(given).value_or(-1);
  if ((channel >= 0 && channel <= kUnlistedChannels) || fRegistration.HasChannel(channel)) return channel;
  return std::nullopt;
}

void DeviceSession::Register(const Exchange& exchange, const Message& message) {
  Connection& connection = exchange.Sender();
  DeviceLink& link = connection.Link();
  if (!link.Rules().AdmitsDevice(connection.Peer(), Scalar(message.body, "Token"))) {
    const char* problem = link.Rules().secret.empty() ? "a device is outside device_link.trusted_networks"
                                                      : "a device's Token is not device_link.secret";
    link.Complain(connection, problem);
    return exchange.Reject(ErrorNum::kUnauthorized, problem);
  }
  Result<Registration> registration = Registration::Begin(message);
  if (!registration.Ok()) {
    link.Complain(connection, registration.GetStatus().Message());
    return exchange.Reject(ErrorNum::kBadRequest, registration.GetStatus().Message());
  }
  connection.device = std::make_unique<DeviceSession>(connection, std::move(*registration));
  connection.device->Heartbeat(exchange, message);
}

void DeviceSession::Heartbeat(const Exchange& exchange, const Message& message) {
  const Module& module = fConnection.Link().GetModule();
  if (fRegistration.Merge(message.body, **module.FindRole("SetDevice")) > 0) {
    fConnection.Link().Complain(fConnection,
                                "channels are left out, as their Channel is not a number that fits 31 bits");
  }
  fAnnounced = Now();
  fRegistration.Announce(module, fConnection.Id(), [exchange](const Easy_Outcome& outcome) {
    exchange.Resume(
        [error = outcome.error, problem = std::string(View(outcome.message))](const Exchange& resumed) {
          resumed.Sender().device->Registered(resumed, error, problem);
        });
  });
}

// Trouble with Redis is no reason to turn a device away: the module announces it when it can.
void DeviceSession::Registered(const Exchange& exchange, QTSS_Error error, const std::string& problem) {
  if (error == Easy_Superseded) return exchange.Reject(ErrorNum::kConflict, problem);
  if (error == QTSS_OutOfState) return exchange.Reject(ErrorNum::kUnavailable, "the server is stopping");
  if (error == QTSS_BadArgument || error == QTSS_NotEnoughSpace) {
    fConnection.Link().Complain(fConnection, problem);
    return exchange.Reject(ErrorNum::kBadRequest, problem);
  }
  fConnection.Link().Hold(fRegistration.Serial(), fConnection);
  Json body;
  body["Serial"] = fRegistration.Serial();
  exchange.Succeed(std::move(body));
}

void DeviceSession::PostSnapshot(const Exchange& exchange, const Message& message) {
  KeepOnline();
  const std::optional<int64_t> channel = SnapshotChannel(Scalar(message.body, "Channel"));
  if (!channel) return exchange.Fail(ErrorNum::kBadRequest, "the device has registered no such Channel");
  Json body;
  body["Serial"] = fRegistration.Serial();
  body["Channel"] = std::to_string(*channel);
  // A raw key frame, which no browser could show.
  if (Scalar(message.body, "Type") == "IDR") return exchange.Succeed(std::move(body));
  fConnection.Link().Snapshots().Save(
      fRegistration.Serial(), *channel, Scalar(message.body, "Image"),
      [exchange, body](const Result<std::string>& saved) {
        exchange.Resume([body, status = saved.GetStatus()](const Exchange& resumed) {
          status.Ok() ? resumed.Succeed(body) : resumed.Fail(ErrorNumOf(status), status.Message());
        });
      });
}

void DeviceSession::KeepOnline() {
  if (Now() < fAnnounced + kLeastAnnounceGap) return;
  fAnnounced = Now();
  fRegistration.Announce(fConnection.Link().GetModule(), fConnection.Id(), nullptr);
}

}  // namespace easy::stub
