// Every role, and the fields that several share. A new role is declared and listed here.
#pragma once

#include <array>

#include "module/core/Fields.h"
#include "module/core/Role.h"

namespace easy {

extern const Role kSetDeviceRole, kDelDeviceRole, kGetDeviceRole, kListDevicesRole, kGetAssociatedCmsRole;
extern const Role kGetAssociatedDarwinRole, kUpdateStreamInfoRole;
extern const Role kTtlRole, kSetMediaNodeRole, kListMediaNodesRole, kDrainMediaNodeRole;
extern const Role kGetStatusRole;

// The busiest come first, as a call finds its role by looking through them.
inline constexpr std::array kRoles = {&kGetAssociatedDarwinRole, &kSetDeviceRole,    &kDelDeviceRole,
                                      &kGetDeviceRole,           &kListDevicesRole,  &kGetAssociatedCmsRole,
                                      &kUpdateStreamInfoRole,    &kSetMediaNodeRole, &kListMediaNodesRole,
                                      &kDrainMediaNodeRole,      &kTtlRole,          &kGetStatusRole};

template <typename Struct>
constexpr Field kSerialField = EASY_FIELD(Struct, serial, "The device's serial").Name();
template <typename Struct>
constexpr Field kChannelField =
    EASY_FIELD(Struct, channel, "The channel's number; a camera has channel 1").Required();
template <typename Struct>
constexpr Field kMediaNodeField = EASY_FIELD(Struct, node, "The media node's name").Name();

}  // namespace easy
