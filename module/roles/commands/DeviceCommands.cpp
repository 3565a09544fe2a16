#include "module/roles/commands/DeviceCommands.h"

#include <fmt/core.h>

#include "module/roles/Packing.h"

namespace easy {
namespace {

constexpr char kCommandNotice = 'c';
constexpr char kAnswerNotice = 'a';
// A device that agreed to push has this long to get its stream live before it is asked again.
constexpr Milliseconds kPushSharing{5000};
constexpr Milliseconds kExpiryInterval{20};

using Command = Easy_DeviceCommand;
// The order on the wire, which may only grow at the end of kTexts.
constexpr std::array kNumbers = {&Command::id,        &Command::kind,  &Command::channel, &Command::reserve,
                                 &Command::rtsp_port, &Command::speed, &Command::pts};
constexpr std::array kTexts = {&Command::serial,  &Command::ip,          &Command::protocol,
                               &Command::command, &Command::action_type, &Command::preset,
                               &Command::client,  &Command::audio_type,  &Command::audio_data};

}  // namespace

DeviceCommands::DeviceCommands(Services& services, DeviceRegistry& devices)
    : fServices(services), fDevices(devices), fTimer(services.thread, [this] { return Expire(); }) {
  services.router.Observe(*this);
}

bool DeviceCommands::IsHere(std::string_view serial) const { return fDevices.SessionOf(serial).has_value(); }

void DeviceCommands::Send(const Command& command, std::string_view writer, StatusCallback done) {
  if (fClosed || writer == fServices.identity.writer) return Deliver(command, std::move(done));
  Command numbered = command;
  numbered.id = Await(fServices.settings.commandTimeout + fServices.settings.redis.timeout, std::move(done));
  std::string message(1, kCommandNotice);
  Pack(message, fServices.identity.writer);
  for (const auto number : kNumbers) Pack(message, numbered.*number);
  for (const auto text : kTexts) Pack(message, View(numbered.*text));
  Publish(writer, message, [this, id = numbered.id](const Result<Reply>& listeners) {
    // A Cluster counts only the listeners at the member that was asked.
    if (listeners.Ok() && listeners->Integer() == 0 && fServices.router.SpansSlots()) {
      Answer(id, {Status::kNotSent, "the node that holds the device is not listening"});
    } else if (!listeners.Ok() && listeners.GetStatus().GetCode() != Status::kOutcomeUnknown) {
      Answer(id, listeners.GetStatus());
    }
  });
}

void DeviceCommands::Answer(int64_t id, const Status& answer) {
  const auto awaited = fAwaited.extract(id);
  if (!awaited) return;
  if (const auto push = fPushes.find(awaited.mapped().stream);
      push != fPushes.end() && push->second.id == id) {
    push->second.sharedUntil = answer.Ok() ? Now() + kPushSharing : TimePoint();
  }
  for (const StatusCallback& asker : awaited.mapped().askers) asker(answer);
}

void DeviceCommands::Close() {
  fClosed = true;
  while (!fAwaited.empty()) {
    Answer(fAwaited.begin()->first,
           {Status::kOutcomeUnknown, "the module shut down before the device answered"});
  }
}

// The stream has come or gone since, so a viewer who does not find it needs a new push.
void DeviceCommands::OnKeyChanged(std::string_view key) {
  const auto push = fPushes.find(key);
  if (push != fPushes.end() && !fAwaited.contains(push->second.id)) fPushes.erase(push);
}

void DeviceCommands::OnNotice(std::string_view message) {
  if (message.empty()) return;
  Unpacker fields(message.substr(1));
  if (message[0] == kAnswerNotice) {
    const int64_t id = fields.Integer();
    const auto code =
        static_cast<Status::Code>(std::clamp<int64_t>(fields.Integer(), Status::kOk, Status::kFailed));
    return Answer(id, {code, ToUtf8(fields.Text())});
  }
  if (message[0] != kCommandNotice) return;
  const std::string origin(fields.Text());
  Command command{};
  for (const auto number : kNumbers) command.*number = fields.Integer();
  for (const auto text : kTexts) command.*text = Text(fields.Text());
  if (command.kind < Easy_PushCommand || command.kind > Easy_TalkbackCommand) return;
  Deliver(command, [this, origin, id = command.id](const Status& answer) {
    std::string reply(1, kAnswerNotice);
    Pack(reply, id);
    Pack(reply, answer.GetCode());
    Pack(reply, answer.Message());
    Publish(origin, reply, [](const Result<Reply>&) {});  // if it is lost, the origin reports silence
  });
}

void DeviceCommands::Deliver(Command command, StatusCallback done) {
  if (fClosed) return done({Status::kNotSent, "the module is shutting down"});
  const std::string_view serial = View(command.serial);
  const std::optional<std::string_view> session = fDevices.SessionOf(serial);
  if (!session || !fServices.notify) {
    return done({Status::kNotFound, fmt::format("device \"{}\" is not connected", serial)});
  }
  const std::string stream = fServices.keys.Live(serial, command.channel);
  const std::string terms = fmt::format("{} {} {}", command.rtsp_port, View(command.ip), *session);
  if (command.kind == Easy_PushCommand && SharePush(stream, terms, done)) return;
  command.size = sizeof command;
  command.session = Text(*session);
  command.id = Await(fServices.settings.commandTimeout, std::move(done));
  if (command.kind == Easy_StopCommand) fPushes.erase(stream);
  if (command.kind == Easy_PushCommand) {
    fAwaited[command.id].stream = stream;
    fPushes.insert_or_assign(stream, Push{terms, command.id});
  }
  fServices.notify(Easy_DeviceCommand_Notice, &command);
}

bool DeviceCommands::SharePush(const std::string& stream, const std::string& terms, StatusCallback& done) {
  const auto push = fPushes.find(stream);
  if (push == fPushes.end() || push->second.terms != terms || Now() >= push->second.sharedUntil) return false;
  if (const auto awaited = fAwaited.find(push->second.id); awaited != fAwaited.end()) {
    awaited->second.askers.push_back(std::move(done));
  } else {
    done({});
  }
  return true;
}

void DeviceCommands::Publish(std::string_view writer, std::string_view message, ReplyCallback done) {
  const std::string channel = fServices.keys.NoticeChannel(writer);
  fServices.router.Send(std::make_unique<Request>(Request{.args = Args::Of("PUBLISH", channel, message),
                                                          .slot = SlotOf(channel),
                                                          .deadline = fServices.Deadline(),
                                                          .repeatable = false,
                                                          .done = std::move(done)}));
}

int64_t DeviceCommands::Await(Milliseconds patience, StatusCallback done) {
  if (fAwaited.empty()) fTimer.Wake();
  fAwaited[++fLastId] = {.deadline = Now() + patience, .askers = {std::move(done)}};
  return fLastId;
}

TimePoint DeviceCommands::Expire() {
  const TimePoint now = Now();
  if (now < fNextExpiry) return fNextExpiry;
  std::vector<int64_t> late;
  for (const auto& [id, awaited] : fAwaited) {
    if (awaited.deadline <= now) late.push_back(id);
  }
  for (const int64_t id : late) Answer(id, {Status::kOutcomeUnknown, "the device did not answer in time"});
  std::erase_if(fPushes, [now](const auto& push) { return push.second.sharedUntil <= now; });
  fNextExpiry = now + kExpiryInterval;
  return fAwaited.empty() && fPushes.empty() ? TimePoint::max() : fNextExpiry;
}

}  // namespace easy
