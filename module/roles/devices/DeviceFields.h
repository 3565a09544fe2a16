#pragma once

#include "EasyRedisModule.h"
#include "module/roles/Catalogue.h"
#include "module/roles/devices/DeviceRecord.h"

namespace easy {

constexpr int64_t kMaxNameBytes = 1024;

inline constexpr Easy_Field kChannelFields[] = {
    kChannelField<Easy_Channel>,
    EASY_FIELD(Easy_Channel, name, "What people call it").Range(0, kMaxNameBytes),
    EASY_FIELD(Easy_Channel, online, "Whether its camera is connected").Fallback(1)};
inline constexpr Easy_Shape kChannelShape = ShapeOf<Easy_Channel>(kChannelFields);

template <typename Struct>
constexpr Field kSessionField =
    EASY_FIELD(Struct, session, "Names one connection of the device, and is never used for another")
        .Printable(128);

// What SetDevice takes and GetDevice gives back, followed by `more`.
template <typename Struct, Easy_Field (*... more)()>
constexpr Easy_Field kDeviceFields[] = {
    kSerialField<Struct>,
    kSessionField<Struct>,
    EASY_FIELD(Struct, type, "What it is, such as EasyCamera or EasyNVR").Printable(128),
    EASY_FIELD(Struct, device_type, "What it runs on, such as ARM_Linux").Printable(128),
    EASY_FIELD(Struct, name, "What people call it").Range(0, kMaxNameBytes),
    EASY_FIELD(Struct, tag, "Free text, such as its site").Range(0, kMaxNameBytes),
    EASY_FIELD(Struct, channels, "All of an NVR's channels").Range(0, kMaxChannels).Items(kChannelShape),
    more()...};

constexpr Easy_Field OwningNodeField() {
  return EASY_FIELD(Easy_Device, node, "The id of the node that holds it");
}
inline constexpr Easy_Shape kDeviceShape = ShapeOf<Easy_Device>(kDeviceFields<Easy_Device, OwningNodeField>);

}  // namespace easy
