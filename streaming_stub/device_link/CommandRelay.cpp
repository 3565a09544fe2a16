#include "streaming_stub/device_link/CommandRelay.h"

#include "EasyViews.h"
#include "os/Text.h"
#include "streaming_stub/device_link/DeviceLink.h"

namespace easy::stub {
namespace {

// Enough to start every channel of the largest NVR at once.
constexpr size_t kMaxAwaited = 16384;
// Longer than the module can be set to wait for an answer.
constexpr auto kAwaitedFor = std::chrono::seconds(61);
// A talker that vanished with its node frees the device after this long.
constexpr auto kTalkLapse = std::chrono::seconds(30);

void DescribeTalk(const Easy_DeviceCommand& notice, Command& command) {
  command.body["AudioType"] = View(notice.audio_type);
  command.body["AudioData"] = View(notice.audio_data);
  command.body["Pts"] = std::to_string(notice.pts);
  command.client = View(notice.client);
  command.talk = Command::Talk::kData;
  if (View(notice.command) == "START") command.talk = Command::Talk::kStart;
  if (View(notice.command) == "STOP") command.talk = Command::Talk::kStop;
}

}  // namespace

Command Command::From(const Easy_DeviceCommand& notice) {
  constexpr std::array<std::string_view, 6> kTypes{"",
                                                   "MSG_SD_PUSH_STREAM_REQ",
                                                   "MSG_SD_STREAM_STOP_REQ",
                                                   "MSG_SD_CONTROL_PTZ_REQ",
                                                   "MSG_SD_CONTROL_PRESET_REQ",
                                                   "MSG_SD_CONTROL_TALKBACK_REQ"};
  Command command{notice.id, std::string(View(notice.serial)), std::string(View(notice.session)),
                  kTypes[static_cast<size_t>(notice.kind) < kTypes.size() ? notice.kind : 0]};
  command.kind = notice.kind;
  command.channel = notice.channel;
  command.node = {std::string(View(notice.ip)), static_cast<uint16_t>(notice.rtsp_port)};
  Json& body = command.body;
  body["Serial"] = command.serial;
  body["Channel"] = std::to_string(notice.channel);
  body["Reserve"] = std::to_string(notice.reserve);
  if (notice.kind == Easy_PushCommand) {
    body["Server_IP"] = View(notice.ip);
    body["Server_PORT"] = std::to_string(notice.rtsp_port);
    return command;
  }
  body["Protocol"] = View(notice.protocol);
  if (notice.kind != Easy_StopCommand) body["Command"] = View(notice.command);
  if (notice.kind == Easy_PTZCommand) {
    body["ActionType"] = View(notice.action_type);
    body["Speed"] = std::to_string(notice.speed);
  }
  if (notice.kind == Easy_PresetCommand) body["Preset"] = View(notice.preset);
  if (notice.kind == Easy_TalkbackCommand) DescribeTalk(notice, command);
  return command;
}

void AnswerCommand(const Module& module, int64_t id, QTSS_Error error, std::string_view message) {
  const Easy_DeviceAnswer_Params params{sizeof params, id, error, Text(message)};
  module.Dispatch(Easy_AnswerDeviceCommand_Role, &params);
}

CommandRelay::~CommandRelay() {
  for (const Awaited& awaited : fAwaited) {
    Answer(awaited.id, Easy_OutcomeUnknown, "the device's connection closed before it answered");
  }
}

void CommandRelay::Send(const Command& command) {
  if (command.type.empty())
    return Answer(command.id, Easy_DeviceRefused, "the device link has no such command");
  while (!fAwaited.empty() && Now() - fAwaited.front().sentAt > kAwaitedFor) fAwaited.pop_front();
  if (fAwaited.size() == kMaxAwaited)
    return Answer(command.id, Easy_DeviceRefused, "the device is not answering its commands");
  // An order to stop counts at the media nodes, whether or not the device hears it.
  if (command.kind == Easy_StopCommand) AllowPush(command);
  if (!fConnection.MayPush())
    return Answer(command.id, Easy_DeviceRefused, "the device is not reading what it is sent");
  if (command.talk != Command::Talk::kNone && !AdmitsTalk(command)) return;
  if (command.kind == Easy_PushCommand) AllowPush(command);
  Awaited awaited{command.id, RandomHex(16), std::to_string(++fSent), command.talk == Command::Talk::kStart};
  Message message = Message::Request(command.type, awaited.cseq, command.body);
  message.body["From"] = awaited.route;
  message.body["To"] = fConnection.Id();
  message.body["Via"] = fConnection.Link().NodeId();
  fConnection.Push(std::move(message).Encode(kRequestLine));
  // A round trip to the device for each packet of sound would fall behind the speaker.
  if (command.talk == Command::Talk::kData) return Answer(command.id, QTSS_NoErr);
  fAwaited.push_back(std::move(awaited));
}

void CommandRelay::TakeAck(const Message& ack) {
  const std::string route = Scalar(ack.body, "To");
  const auto awaited = route.empty() ? std::ranges::find(fAwaited, ack.CSeq(), &Awaited::cseq)
                                     : std::ranges::find(fAwaited, route, &Awaited::route);
  if (awaited == fAwaited.end()) return;
  const int64_t errorNum = ParseInteger(Scalar(ack.header, "ErrorNum")).value_or(200);
  if (errorNum == 200) {
    Answer(awaited->id, QTSS_NoErr);
  } else {
    if (awaited->startsTalk) fTalkEnds = {};
    Answer(awaited->id, Easy_DeviceRefused, fmt::format("the device answered with ErrorNum {}", errorNum));
  }
  fAwaited.erase(awaited);
}

// Devices push without credentials, so a media node knows them by their address alone.
void CommandRelay::AllowPush(const Command& command) const {
  const std::string from = command.kind == Easy_PushCommand ? fConnection.Peer().ToString() : "";
  const Easy_Push_Params push{sizeof push, Text(command.serial),    command.channel,
                              Text(from),  Text(command.node.host), command.node.port};
  fConnection.Link().GetModule().Dispatch(Easy_AllowPush_Role, &push);
}

// Answers the command itself if not.
bool CommandRelay::AdmitsTalk(const Command& command) {
  const bool isTaken = Now() < fTalkEnds;
  const bool isOwn = isTaken && fTalker == command.client;
  if (command.talk == Command::Talk::kStart && isTaken && !isOwn) {
    Answer(command.id, Easy_Superseded, "another client is talking to the device");
    return false;
  }
  if (command.talk != Command::Talk::kStart && !isOwn) {
    Answer(command.id, QTSS_BadArgument, "this client is not talking to the device; send START first");
    return false;
  }
  fTalker = command.client;
  fTalkEnds = command.talk == Command::Talk::kStop ? TimePoint() : Now() + kTalkLapse;
  return true;
}

void CommandRelay::Answer(int64_t id, QTSS_Error error, std::string_view message) const {
  AnswerCommand(fConnection.Link().GetModule(), id, error, message);
}

}  // namespace easy::stub
