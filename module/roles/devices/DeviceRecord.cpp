#include "module/roles/devices/DeviceRecord.h"

#include <fmt/format.h>

#include <algorithm>

#include "EasyViews.h"
#include "module/roles/Identity.h"
#include "module/roles/Packing.h"
#include "module/roles/records/Claim.h"
#include "os/Hash.h"

namespace easy {
namespace {

enum Field { kNode, kOwner, kType, kDeviceType, kChannel, kInfo };

// "1" for a camera, "0" for an NVR without channels, and else "/1/10/2", in the order of text.
Result<std::string> ChannelList(const Easy_DeviceInfo_Params& device) {
  if (device.channels.count == 0) return std::string(View(device.type) == "EasyNVR" ? "0" : "1");
  if (device.channels.count == 1 && At<Easy_Channel>(device.channels, 0).channel == 1 &&
      View(device.type) == "EasyCamera") {
    return std::string("1");
  }
  std::vector<std::string> numbers;
  for (size_t index = 0; index < device.channels.count; ++index) {
    numbers.push_back(std::to_string(At<Easy_Channel>(device.channels, index).channel));
  }
  std::ranges::sort(numbers);
  if (const auto twice = std::ranges::adjacent_find(numbers); twice != numbers.end()) {
    return Status(Status::kInvalid, fmt::format("channels has channel {} twice", *twice));
  }
  return fmt::format("/{}", fmt::join(numbers, "/"));
}

void ReadChannelList(std::string_view list, std::vector<Easy_Channel>& channels) {
  if (list == "0") return;
  while (!list.empty()) {
    if (const auto number = ParseInteger(TakeUntil(list, '/')))
      channels.push_back({.channel = *number, .online = true});
  }
  std::ranges::sort(channels, {}, &Easy_Channel::channel);
}

}  // namespace

Result<DeviceRecord::Encoded> DeviceRecord::Encode(const Easy_DeviceInfo_Params& device) {
  const Result<std::string> channelList = ChannelList(device);
  if (!channelList.Ok()) return channelList.GetStatus();
  std::string info;
  for (const Easy_Text text : {device.session, device.name, device.tag}) Pack(info, View(text));
  for (size_t index = 0; index < device.channels.count; ++index) {
    const auto& channel = At<Easy_Channel>(device.channels, index);
    Pack(info, channel.channel);
    Pack(info, channel.online ? "1" : "");
    Pack(info, View(channel.name));
  }
  if (info.size() > kMaxRecordBytes) {
    return Status(Status::kTooLarge, fmt::format("the device's names come to {} bytes; the limit is {}",
                                                 info.size(), kMaxRecordBytes));
  }
  return Encoded{Args::Of(View(device.type), View(device.device_type), *channelList), std::move(info)};
}

std::string_view DeviceRecord::SessionIn(std::string_view info) { return Unpacker(info).Text(); }

uint64_t DeviceRecord::Fingerprint(const Easy_DeviceInfo_Params& device, uint64_t seed) {
  for (const Easy_Text text :
       {device.serial, device.session, device.type, device.device_type, device.name, device.tag}) {
    seed = Hash(View(text), seed);
  }
  for (size_t index = 0; index < device.channels.count; ++index) {
    const auto& channel = At<Easy_Channel>(device.channels, index);
    seed = Hash(View(channel.name), seed + 2 * channel.channel + (channel.online ? 1 : 0));
  }
  return seed;
}

// An old server overwrites the fields that it knows, so ours count only beside the node that wrote them.
DeviceRecord::DeviceRecord(std::string_view serial, Reply values)
    : fSerial(serial),
      fNode(ToUtf8(values[kNode].Text())),
      fType(ToUtf8(values[kType].Text())),
      fDeviceType(ToUtf8(values[kDeviceType].Text())) {
  const std::string_view writer = Claim::WriterOf(values[kOwner].Text());
  if (!writer.empty() && fNode.starts_with(writer.substr(0, Identity::kSharedSize))) {
    fWriter = writer;
    if (IsUtf8(values[kInfo].Text())) fInfo = values[kInfo].Text();
  } else {
    fChannelList = values[kChannel].Text();
  }
}

Easy_Device DeviceRecord::Describe(std::vector<Easy_Channel>& channels) const {
  Unpacker info(fInfo);
  Easy_Device device{.size = sizeof device,
                     .serial = Text(fSerial),
                     .session = Text(info.Text()),
                     .type = Text(fType),
                     .device_type = Text(fDeviceType),
                     .name = Text(info.Text()),
                     .tag = Text(info.Text()),
                     .node = Text(fNode)};
  while (!info.AtEnd()) {
    Easy_Channel& channel = channels.emplace_back();
    channel.channel = info.Integer();
    channel.online = !info.Text().empty();
    channel.name = Text(info.Text());
  }
  ReadChannelList(fChannelList, channels);
  device.channels = List(channels);
  return device;
}

Status DeviceRecord::CheckChannel(int64_t number) const {
  std::vector<Easy_Channel> channels;
  Describe(channels);
  const auto channel = std::ranges::find(channels, number, &Easy_Channel::channel);
  if (channels.empty() || (channel != channels.end() && channel->online)) return {};
  return {Status::kNotFound, fmt::format("channel {} of device \"{}\" is not online", number, fSerial)};
}

}  // namespace easy
