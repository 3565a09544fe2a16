#include "streaming_stub/device_link/ClientApi.h"

#include "os/Secret.h"
#include "os/Text.h"
#include "os/Url.h"
#include "streaming_stub/device_link/ClientCalls.h"
#include "streaming_stub/device_link/DeviceLink.h"
#include "streaming_stub/host/StateFolder.h"

namespace easy::stub {
namespace {

using Handler = void (*)(const Exchange&, const Json& arguments);

constexpr std::string_view kRestPrefix = "/api/v1/";
constexpr std::string_view kUploadPath = "/protocol/ums/device/uploadsnap";

void Usage(const Exchange& exchange, const Json& arguments);

struct RestCall {
  std::string_view action;
  std::string_view ackType;
  Handler handler;
  std::string_view parameters;
  std::string_view example;
  std::string_view description;
};

constexpr std::array<RestCall, 7> kRestCalls{{
    {"getdevicelist", "MSG_SC_DEVICE_LIST_ACK", GetDeviceList, "AppType, TerminalType", "?AppType=EasyNVR",
     "Lists the devices of every node"},
    {"getdeviceinfo", "MSG_SC_DEVICE_INFO_ACK", GetDeviceInfo, "device", "?device=N42",
     "Gives a device's channels and snapshots"},
    {"startdevicestream", "MSG_SC_START_STREAM_ACK", StartStream, "device, channel, reserve",
     "?device=N42&channel=1&reserve=1", "Has the device push a stream, and names its media server"},
    {"stopdevicestream", "MSG_SC_STOP_STREAM_ACK", StopStream, "device, channel, reserve",
     "?device=N42&channel=1&reserve=1", "Has the device stop pushing"},
    {"ptzcontrol", "MSG_SC_PTZ_CONTROL_ACK", ControlPtz,
     "device, channel, protocol, actiontype, command, speed, reserve",
     "?device=N42&channel=1&protocol=onvif&actiontype=single&command=left&speed=3", "Pans, tilts or zooms"},
    {"presetcontrol", "MSG_SC_PRESET_CONTROL_ACK", ControlPreset,
     "device, channel, protocol, command, preset, reserve",
     "?device=N42&channel=1&protocol=onvif&command=goto&preset=2", "Goes to, sets or removes a preset"},
    {"getserverinfo", "MSG_SC_SERVER_INFO_ACK", GetServerInfo, "", "", "Describes this node"},
}};
constexpr RestCall kUsage{"", "MSG_SC_SERVER_USAGES_ACK", Usage};

// The settings and the process are the operator's, not an app's.
constexpr std::array<std::string_view, 3> kLeftOut{"restart", "getbaseconfig", "setbaseconfig"};

struct PostedCall {
  std::string_view type;
  std::string_view ackType;
  Handler handler;
};

constexpr std::array<PostedCall, 4> kPostedCalls{{
    {"MSG_CS_DEVICE_LIST_REQ", "MSG_SC_DEVICE_LIST_ACK", GetDeviceList},
    {"MSG_CS_DEVICE_INFO_REQ", "MSG_SC_DEVICE_INFO_ACK", GetDeviceInfo},
    {"MSG_CS_TALKBACK_CONTROL_REQ", "MSG_SC_TALKBACK_CONTROL_ACK", Talkback},
    {"MSG_CS_FREE_STREAM_REQ", "MSG_SC_FREE_STREAM_ACK", FreeStream},
}};

// A query's names are these in any case, but for `device`, which is Serial.
constexpr std::array<std::string_view, 10> kArgumentNames{"AppType",  "TerminalType", "Channel", "Reserve",
                                                          "Protocol", "ActionType",   "Command", "Speed",
                                                          "Preset",   "Token"};

void Usage(const Exchange& exchange, const Json& /*arguments*/) {
  Json body;
  for (const RestCall& call : kRestCalls) {
    Json& item = body["API"].emplace_back();
    item["Method"] = "GET";
    item["Action"] = call.action;
    item["Parameter"] = call.parameters;
    item["Example"] = fmt::format("{}{}{}", kRestPrefix, call.action, call.example);
    item["Description"] = call.description;
  }
  exchange.Succeed(std::move(body));
}

std::string_view PathOf(const Frame& frame) {
  return std::string_view(frame.target).substr(0, frame.target.find('?'));
}

bool StartsWith(std::string_view path, std::string_view prefix) {
  return EqualsIgnoringCase(path.substr(0, prefix.size()), prefix);
}

Json ArgumentsOf(const Frame& frame) {
  Json arguments;
  for (auto& [name, value] : ParseQuery(
           std::string_view(frame.target).substr(std::min(PathOf(frame).size() + 1, frame.target.size())))) {
    if (EqualsIgnoringCase(name, "device")) arguments["Serial"] = value;
    for (const std::string_view known : kArgumentNames) {
      if (EqualsIgnoringCase(name, known)) arguments[known] = value;
    }
  }
  return arguments;
}

// The token may be in the query because an <img> cannot send a header.
bool IsAdmitted(const Connection& connection, const Frame& frame) {
  const DeviceLink& link = connection.Link();
  return !connection.device && (link.Rules().Trusts(connection.Peer()) ||
                                IsSecret(BearerOf(frame.authorization), link.ApiToken()) ||
                                IsSecret(Scalar(ArgumentsOf(frame), "Token"), link.ApiToken()));
}

void TurnAway(const Exchange& exchange) {
  if (exchange.Sender().device)
    return exchange.Fail(ErrorNum::kForbidden, "a device cannot make a client's calls");
  exchange.RejectCredential(
      "send the API token as \"Authorization: Bearer TOKEN\" or as token= in the query, or add this "
      "address to device_link.trusted_networks");
}

// An EasyDarwin server has no way to send a token.
void FreeStreamIfMediaNode(const Exchange& exchange, const Json& arguments) {
  exchange.Call("ListMediaNodes", Json::object(), [arguments](const Exchange& resumed, RoleAnswer& answer) {
    if (answer.error != QTSS_NoErr) return resumed.Fail(answer);
    const auto isSender = [&](const Json& node) {
      return IpAddress::Parse(Scalar(node, "ip")) == resumed.Sender().Peer();
    };
    std::ranges::any_of(answer.result["nodes"], isSender) ? FreeStream(resumed, arguments)
                                                          : TurnAway(resumed);
  });
}

}  // namespace

bool IsRestCall(const Frame& frame) {
  const std::string_view path = PathOf(frame);
  return !frame.method.empty() && (frame.method != "POST" || EqualsIgnoringCase(path, kUploadPath) ||
                                   (frame.body.empty() && StartsWith(path, kRestPrefix)));
}

void ServeRestCall(Connection& connection, const Frame& frame) {
  const std::string_view path = PathOf(frame);
  std::string_view action = StartsWith(path, kRestPrefix) ? path.substr(kRestPrefix.size()) : "";
  if (action.ends_with('/')) action.remove_suffix(1);
  const auto isAction = [action](std::string_view name) { return EqualsIgnoringCase(action, name); };
  const auto* known = std::ranges::find_if(kRestCalls, isAction, &RestCall::action);
  const RestCall& call = known != kRestCalls.end() ? *known : kUsage;
  const Exchange exchange(connection, call.ackType, "1", Exchange::Style::kRest);

  if (frame.method == "OPTIONS") return exchange.SendDocument("text/plain", "");
  if (EqualsIgnoringCase(path, kUploadPath))
    return UploadSnapshot(exchange, frame.body, IsAdmitted(connection, frame));
  if (!IsAdmitted(connection, frame)) return TurnAway(exchange);
  if (frame.method != "GET" && frame.method != "POST")
    return exchange.Reject(ErrorNum::kNotImplemented, "use GET", 501);
  if (path.starts_with(kSnapshotPrefix)) return GetSnapshot(exchange, path);
  if (std::ranges::any_of(kLeftOut, isAction)) {
    return exchange.Reject(
        ErrorNum::kNotImplemented,
        "this call is left out; edit the settings file, and send SIGHUP or restart the server", 501);
  }
  call.handler(exchange, ArgumentsOf(frame));
}

bool ServeClientMessage(Connection& connection, const Frame& frame, const Message& message) {
  const std::string type = message.Type();
  const auto* call = std::ranges::find(kPostedCalls, type, &PostedCall::type);
  if (call == kPostedCalls.end()) return false;
  const Exchange exchange(connection, call->ackType, message.CSeq());
  if (IsAdmitted(connection, frame)) {
    call->handler(exchange, message.body);
  } else if (call->handler == FreeStream && !connection.device) {
    FreeStreamIfMediaNode(exchange, message.body);
  } else {
    TurnAway(exchange);
  }
  return true;
}

}  // namespace easy::stub
