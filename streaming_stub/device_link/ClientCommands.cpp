// The calls of ClientCalls.h that the module carries to a device.
#include "os/Text.h"
#include "streaming_stub/device_link/ClientCalls.h"
#include "streaming_stub/device_link/DeviceLink.h"

namespace easy::stub {
namespace {

// A client's arguments on their way to becoming a role's parameters, and the Body that echoes them.
struct Order {
  // As in EasyCMS, a channel or a reserve that is no number is 1.
  explicit Order(const Json& given) : arguments(given) {
    echo["Serial"] = params["serial"] = Scalar(arguments, "Serial");
    params["channel"] = ParseInteger(Scalar(arguments, "Channel")).value_or(1);
    params["reserve"] = ParseInteger(Scalar(arguments, "Reserve")).value_or(1);
    echo["Channel"] = Scalar(params, "channel");
    echo["Reserve"] = Scalar(params, "reserve");
  }

  void TakeText(const char* argument, const char* field) {
    if (std::string text = Scalar(arguments, argument); !text.empty()) params[field] = std::move(text);
  }

  // What is no number stays text, for the role to refuse.
  void TakeNumber(const char* argument, const char* field) {
    TakeText(argument, field);
    if (const std::optional<int64_t> number = ParseInteger(Scalar(params, field))) params[field] = *number;
  }

  void TakeControl() {
    TakeText("Protocol", "protocol");
    TakeText("Command", "command");
    echo["Protocol"] = ToUpper(Scalar(arguments, "Protocol"));
  }

  const Json& arguments;
  Json params;
  Json echo;
};

// EasyCMS's apps know an unknown device or a missing argument by the HTTP status.
void Conclude(const Exchange& exchange, const RoleAnswer& answer, Json body) {
  if (answer.error == QTSS_NoErr) return exchange.Succeed(std::move(body));
  if (answer.error == QTSS_ValueNotFound)
    return exchange.Reject(ErrorNum::kDeviceNotFound, answer.message, 400);
  if (answer.error == QTSS_BadArgument && exchange.IsRest())
    return exchange.Reject(ErrorNum::kBadRequest, answer.message, 400);
  exchange.Fail(answer, std::move(body));
}

void Place(const Exchange& exchange, std::string_view role, const Order& order) {
  exchange.Call(role, order.params, [echo = order.echo](const Exchange& resumed, RoleAnswer& answer) {
    Conclude(resumed, answer, echo);
  });
}

}  // namespace

void StartStream(const Exchange& exchange, const Json& arguments) {
  const Order order(arguments);
  exchange.Call(
      "StartDeviceStream", order.params, [echo = order.echo](const Exchange& resumed, RoleAnswer& node) {
        Json body = echo;
        body["Service"] = node.error != QTSS_NoErr
                              ? ""
                              : fmt::format("IP={};Port={};Type=EasyDarwin", Scalar(node.result, "ip"),
                                            Scalar(node.result, "http_port"));
        Conclude(resumed, node, std::move(body));
      });
}

void StopStream(const Exchange& exchange, const Json& arguments) {
  Place(exchange, "StopDeviceStream", Order(arguments));
}

void FreeStream(const Exchange& exchange, const Json& arguments) {
  Order order(arguments);
  order.echo["Protocol"] = Scalar(arguments, "Protocol");
  Place(exchange, "StopDeviceStream", order);
}

void ControlPtz(const Exchange& exchange, const Json& arguments) {
  Order order(arguments);
  order.TakeControl();
  order.TakeText("ActionType", "action_type");
  // Nothing may keep a camera from stopping.
  if (ToUpper(Scalar(arguments, "Command")) != "STOP" || ParseInteger(Scalar(arguments, "Speed")) >= 0)
    order.TakeNumber("Speed", "speed");
  Place(exchange, "ControlPTZ", order);
}

void ControlPreset(const Exchange& exchange, const Json& arguments) {
  Order order(arguments);
  order.TakeControl();
  order.TakeText("Preset", "preset");
  Place(exchange, "ControlPreset", order);
}

void Talkback(const Exchange& exchange, const Json& arguments) {
  Order order(arguments);
  order.TakeControl();
  order.params["client"] = exchange.Sender().Id();
  order.TakeText("AudioType", "audio_type");
  Json stop = order.params;
  stop["command"] = "STOP";
  order.TakeText("AudioData", "audio_data");
  order.TakeNumber("Pts", "pts");
  exchange.Call(
      "Talkback", order.params,
      [echo = order.echo, stop, command = ToUpper(Scalar(arguments, "Command"))](const Exchange& resumed,
                                                                                 RoleAnswer& answer) {
        auto& hangUps = resumed.Sender().hangUps;
        if (command == "STOP") hangUps.erase(Scalar(stop, "serial"));
        if (command == "START" && (answer.error == QTSS_NoErr || answer.error == Easy_OutcomeUnknown)) {
          hangUps[Scalar(stop, "serial")] = [&module = resumed.Link().GetModule(), stop] {
            CallRole(module, "Talkback", stop, [](const RoleAnswer&) {});
          };
        }
        Conclude(resumed, answer, echo);
      });
}

}  // namespace easy::stub
