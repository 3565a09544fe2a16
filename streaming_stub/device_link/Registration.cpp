#include "streaming_stub/device_link/Registration.h"

#include <algorithm>

#include "EasyViews.h"
#include "os/Text.h"
#include "streaming_stub/api/RoleJson.h"

namespace easy::stub {
namespace {

constexpr std::string_view kReplacementCharacter = "\uFFFD";

const Easy_Field& FieldOf(const Easy_Shape& shape, std::string_view name) {
  return *std::ranges::find(Fields(shape), name,
                            [](const Easy_Field& field) { return std::string_view(field.name); });
}

void MergeName(const Json& object, std::string_view key, const Easy_Field& field, std::string& name) {
  if (!object.contains(key)) return;
  name = Scalar(object, key);
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  if (std::cmp_less_equal(name.size(), field.max)) return;
  name.resize(field.max);
  while (!IsUtf8(name)) name.pop_back();
  name.shrink_to_fit();
}

}  // namespace

Result<Registration> Registration::Begin(const Message& message) {
  Registration device;
  device.fSerial = Scalar(message.body, "Serial");
  device.fAppType = Scalar(message.header, "AppType");
  device.fTerminalType = Scalar(message.header, "TerminalType");
  const auto invalid = [](const char* problem) { return Status(Status::kInvalid, problem); };
  if (device.fSerial.empty()) return invalid("Serial is required");
  // Two such serials could come out alike, and the devices would keep replacing each other.
  if (device.fSerial.find(kReplacementCharacter) != std::string::npos) return invalid("Serial is not UTF-8");
  if (device.fAppType != kCamera && device.fAppType != kNvr)
    return invalid("AppType must be EasyCamera or EasyNVR");
  if (device.fTerminalType.empty()) return invalid("TerminalType is required");
  return device;
}

size_t Registration::Merge(const Json& body, const Easy_RoleInfo& setDevice) {
  MergeName(body, "Name", FieldOf(setDevice.params, "name"), fName);
  MergeName(body, "Tag", FieldOf(setDevice.params, "tag"), fTag);
  const auto listed = body.find("Channels");
  if (listed == body.end() || !listed->is_array()) return 0;

  const Easy_Shape& shape = *FieldOf(setDevice.params, "channels").item;
  const Easy_Field& nameField = FieldOf(shape, "name");
  const int64_t maxNumber = FieldOf(shape, "channel").max;
  std::map<int64_t, Channel> merged;
  for (Channel& known : fChannels) merged.emplace_hint(merged.end(), known.number, std::move(known));
  size_t numberless = 0;
  for (const Json& item : *listed) {
    const int64_t number = ParseInteger(Scalar(item, "Channel")).value_or(-1);
    if (number < 0 || number > maxNumber) {
      ++numberless;
      continue;
    }
    Channel& channel = merged[number];
    channel.number = number;
    MergeName(item, "Name", nameField, channel.name);
    if (item.contains("Status")) channel.online = !EqualsIgnoringCase(Scalar(item, "Status"), "offline");
  }
  fChannels.clear();
  fChannels.reserve(merged.size());
  for (auto& [number, channel] : merged) fChannels.push_back(std::move(channel));
  return numberless;
}

void Registration::Announce(const Module& module, std::string_view session, Module::Completion done) const {
  std::vector<Easy_Channel> channels;
  channels.reserve(fChannels.size());
  for (const Channel& channel : fChannels)
    channels.push_back({channel.number, Text(channel.name), channel.online});
  const Easy_DeviceInfo_Params params{.size = sizeof params,
                                      .serial = Text(fSerial),
                                      .session = Text(session),
                                      .type = Text(fAppType),
                                      .device_type = Text(fTerminalType),
                                      .name = Text(fName),
                                      .tag = Text(fTag),
                                      .channels = List(channels)};
  module.Dispatch(Easy_RedisSetDevice_Role, &params, std::move(done));
}

bool Registration::HasChannel(int64_t number) const {
  return std::ranges::binary_search(fChannels, number, {}, &Channel::number);
}

}  // namespace easy::stub
