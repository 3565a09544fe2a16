#include <fmt/format.h>

#include <list>

#include "module/roles/Catalogue.h"
#include "module/roles/Features.h"

namespace easy {
namespace {

using Keywords = std::initializer_list<std::string_view>;

template <typename Struct>
constexpr Field kReserveField =
    EASY_FIELD(Struct, reserve, "0 for the main stream, 1 for the sub-stream").Range(0, 255).Fallback(1);
template <typename Struct>
constexpr Field kProtocolField =
    EASY_FIELD(Struct, protocol, "How the device is to pass it on, such as ONVIF").Printable(32);
template <typename Struct>
constexpr Field CommandField(const char* help) {
  return EASY_FIELD(Struct, command, help).Printable(32).Required();
}

// A call that ends with a device's answer. It keeps no order, as it may wait for seconds.
template <typename Params>
class CommandCall : public RoleCall<Params> {
 public:
  using RoleCall<Params>::RoleCall;

 protected:
  // A device that is here is reached without Redis.
  void Send(int64_t kind) {
    if (!fBadWord.Ok()) return this->End(fBadWord);
    if (this->fFeatures.commands.IsHere(View(this->GetParams().serial)))
      return SendTo(this->fFeatures.identity.writer, kind);
    FindDevice([this, kind](const DeviceRecord& device) { SendTo(device.Writer(), kind); });
  }

  void FindDevice(std::function<void(const DeviceRecord&)> found) {
    this->fFeatures.devices.Find(View(this->GetParams().serial), this->Deadline(),
                                 [this, found](const Result<DeviceRegistry::Online>& device) {
                                   if (!device.Ok()) return this->End(device.GetStatus());
                                   const NodeAddress& node = *device->node;
                                   fHolder = fmt::format("{} ({}:{})", node.name, node.ip, node.httpPort);
                                   found(device->record);
                                 });
  }

  void SendTo(std::string_view writer, int64_t kind) {
    if (writer.empty()) {
      return this->End(
          {Status::kFailed, "the device is connected to the old EasyCMS " + fHolder + "; ask that server"});
    }
    const Params& params = this->GetParams();
    fCommand.kind = kind;
    fCommand.serial = params.serial;
    fCommand.channel = params.channel;
    fCommand.reserve = params.reserve;
    this->fFeatures.commands.Send(fCommand, writer, [this](const Status& answer) { OnAnswer(answer); });
  }

  virtual void OnAnswer(const Status& answer) { this->End(answer); }

  // Devices know only upper case. A word that is not among `known`, if any are given, fails Send().
  Easy_Text Keyword(std::string_view field, Easy_Text given, Keywords known = {}) {
    const std::string& word = fWords.emplace_back(ToUpper(View(given)));
    if (!word.empty() && known.size() > 0 && std::ranges::find(known, word) == known.end()) {
      fBadWord = {Status::kInvalid, fmt::format("{} must be one of {}", field, fmt::join(known, ", "))};
    }
    return Text(word);
  }

  Easy_DeviceCommand fCommand{};

 private:
  std::list<std::string> fWords;
  Status fBadWord;
  std::string fHolder;
};

class StartDeviceStream final : public CommandCall<Easy_DeviceStream_Params> {
 public:
  using CommandCall::CommandCall;
  static constexpr Easy_Field kParams[] = {kSerialField<Params>, kChannelField<Params>, kReserveField<Params>,
                                           kNodeKindField<Params>};

  void Run() override {
    FindDevice([this](const DeviceRecord& device) {
      if (const Status online = device.CheckChannel(GetParams().channel); !online.Ok()) return End(online);
      fWriter = device.Writer();
      const QTSS_GetAssociatedDarwin_Params stream{sizeof stream, GetParams().serial, GetParams().channel,
                                                   GetParams().kind};
      const Easy_Completion onRoute = [](void* self, const Easy_Outcome* outcome) {
        static_cast<StartDeviceStream*>(self)->OnRoute(*outcome);
      };
      fFeatures.dispatcher.Dispatch(kGetAssociatedDarwinRole, &stream, {onRoute, this});
    });
  }

 private:
  void OnRoute(const Easy_Outcome& outcome) {
    if (outcome.error != QTSS_NoErr) return Fail(outcome.error, View(outcome.message));
    fRoute = *static_cast<const QTSS_GetAssociatedDarwin_Result*>(outcome.result);
    if (fRoute.is_on) return Finish(fRoute);
    fRoute.node = Text(fNode = View(fRoute.node));
    fCommand.ip = fRoute.ip = Text(fIp = View(fRoute.ip));
    fCommand.rtsp_port = fRoute.rtsp_port;
    SendTo(fWriter, Easy_PushCommand);
  }

  void OnAnswer(const Status& answer) override { answer.Ok() ? Finish(fRoute) : End(answer); }

  std::string fWriter;
  std::string fNode;
  std::string fIp;
  QTSS_GetAssociatedDarwin_Result fRoute{};
};

class StopDeviceStream final : public CommandCall<Easy_DeviceStream_Params> {
 public:
  using CommandCall::CommandCall;
  static constexpr Easy_Field kParams[] = {kSerialField<Params>, kChannelField<Params>,
                                           kReserveField<Params>};

  void Run() override { Send(Easy_StopCommand); }
};

class ControlPtz final : public CommandCall<Easy_ControlPTZ_Params> {
 public:
  using CommandCall::CommandCall;
  static constexpr Easy_Field kParams[] = {
      kSerialField<Params>,
      kChannelField<Params>,
      kReserveField<Params>,
      kProtocolField<Params>,
      CommandField<Params>("The movement, such as LEFT, RIGHTUP, ZOOMIN or STOP"),
      EASY_FIELD(Params, action_type, "SINGLE for one step, or CONTINUOUS until STOP").Printable(32),
      EASY_FIELD(Params, speed, "How fast, on the device's own scale")};

  void Run() override {
    const Params& ptz = GetParams();
    fCommand.protocol = Keyword("protocol", ptz.protocol);
    fCommand.command =
        Keyword("command", ptz.command,
                {"STOP", "UP", "DOWN", "LEFT", "RIGHT", "LEFTUP", "LEFTDOWN", "RIGHTUP", "RIGHTDOWN",
                 "ZOOMIN", "ZOOMOUT", "FOCUSIN", "FOCUSOUT", "APERTUREIN", "APERTUREOUT"});
    fCommand.action_type = Keyword("action_type", ptz.action_type, {"CONTINUOUS", "SINGLE"});
    fCommand.speed = ptz.speed;
    Send(Easy_PTZCommand);
  }
};

class ControlPreset final : public CommandCall<Easy_ControlPreset_Params> {
 public:
  using CommandCall::CommandCall;
  static constexpr Easy_Field kParams[] = {
      kSerialField<Params>,
      kChannelField<Params>,
      kReserveField<Params>,
      kProtocolField<Params>,
      CommandField<Params>("GOTO, SET or REMOVE"),
      EASY_FIELD(Params, preset, "The position's number or name").Printable(128).Required()};

  void Run() override {
    fCommand.protocol = Keyword("protocol", GetParams().protocol);
    fCommand.command = Keyword("command", GetParams().command, {"GOTO", "SET", "REMOVE"});
    fCommand.preset = GetParams().preset;
    Send(Easy_PresetCommand);
  }
};

class Talkback final : public CommandCall<Easy_Talkback_Params> {
 public:
  using CommandCall::CommandCall;
  static constexpr Easy_Field kParams[] = {
      kSerialField<Params>,
      kChannelField<Params>,
      kReserveField<Params>,
      kProtocolField<Params>,
      CommandField<Params>("START, which takes the device for this client; then SENDDATA; then STOP"),
      EASY_FIELD(Params, client, "Names who is talking").Printable(128).Required(),
      EASY_FIELD(Params, audio_type, "G711A, G711U or G726").Printable(32),
      EASY_FIELD(Params, audio_data, "The sound, in base64").Range(0, 256 * 1024),
      EASY_FIELD(Params, pts, "Its timestamp").Range(0, INT64_MAX)};

  void Run() override {
    const Params& talk = GetParams();
    fCommand = {.protocol = Keyword("protocol", talk.protocol),
                .command = Keyword("command", talk.command, {"START", "SENDDATA", "STOP"}),
                .client = talk.client,
                .audio_type = Keyword("audio_type", talk.audio_type, {"G711A", "G711U", "G726"}),
                .audio_data = talk.audio_data,
                .pts = talk.pts};
    Send(Easy_TalkbackCommand);
  }
};

class AnswerDeviceCommand final : public RoleCall<Easy_DeviceAnswer_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr bool kIsVital = true;
  static constexpr Easy_Field kParams[] = {
      EASY_FIELD(Params, id, "The notice's").Range(1, INT64_MAX).Required(),
      EASY_FIELD(Params, error, "A QTSS_Error").Range(INT32_MIN, 0),
      EASY_FIELD(Params, message, "The cause").Range(0, 1024)};

  void Run() override {
    const Params& answer = GetParams();
    fFeatures.commands.Answer(
        answer.id, {CodeOf(static_cast<QTSS_Error>(answer.error)), std::string(View(answer.message))});
    End({});
  }
};

}  // namespace

constinit const Role kStartDeviceStreamRole = MakeRole<StartDeviceStream>(
    {.code = Easy_StartDeviceStream_Role,
     .name = "StartDeviceStream",
     .help = "Has a device push a stream that is not live yet, and gives its media node.",
     .params = ShapeOf<Easy_DeviceStream_Params>(StartDeviceStream::kParams),
     .result = ShapeOf<QTSS_GetAssociatedDarwin_Result>(kRouteFields)});

constinit const Role kStopDeviceStreamRole =
    MakeRole<StopDeviceStream>({.code = Easy_StopDeviceStream_Role,
                                .name = "StopDeviceStream",
                                .help = "Has a device stop pushing a stream.",
                                .params = ShapeOf<Easy_DeviceStream_Params>(StopDeviceStream::kParams)});

constinit const Role kControlPtzRole =
    MakeRole<ControlPtz>({.code = Easy_ControlPTZ_Role,
                          .name = "ControlPTZ",
                          .help = "Pans, tilts, zooms or focuses a camera.",
                          .params = ShapeOf<Easy_ControlPTZ_Params>(ControlPtz::kParams)});

constinit const Role kControlPresetRole =
    MakeRole<ControlPreset>({.code = Easy_ControlPreset_Role,
                             .name = "ControlPreset",
                             .help = "Goes to, saves or removes a camera's position.",
                             .params = ShapeOf<Easy_ControlPreset_Params>(ControlPreset::kParams)});

constinit const Role kTalkbackRole =
    MakeRole<Talkback>({.code = Easy_Talkback_Role,
                        .name = "Talkback",
                        .help = "Speaks through a device, one client at a time.",
                        .params = ShapeOf<Easy_Talkback_Params>(Talkback::kParams)});

constinit const Role kAnswerDeviceCommandRole = MakeRole<AnswerDeviceCommand>(
    {.code = Easy_AnswerDeviceCommand_Role,
     .params = ShapeOf<Easy_DeviceAnswer_Params>(AnswerDeviceCommand::kParams)});

}  // namespace easy
