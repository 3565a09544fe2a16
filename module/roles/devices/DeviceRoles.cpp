#include "module/roles/Features.h"
#include "module/roles/devices/DeviceFields.h"

namespace easy {
namespace {

template <typename Params>
class DeviceCall : public RoleCall<Params> {
 public:
  using RoleCall<Params>::RoleCall;

  static std::string KeyOf(const Features& features, const Params& device) {
    return features.keys.Device(View(device.serial));
  }
};

class SetDevice final : public DeviceCall<Easy_DeviceInfo_Params> {
 public:
  using DeviceCall::DeviceCall;

  static bool Recall(Features& features, const Params& device, std::string_view, uint64_t hash,
                     const Responder& responder) {
    if (!features.devices.Hear(device, hash)) return false;
    responder.Succeed();
    return true;
  }

  void Run() override {
    fFeatures.devices.Set(*this, GetParams(), [this](const auto& written) { End(written.GetStatus()); });
  }
};

// Only the owning session may delete: a late goodbye must not undo a reconnect.
class DelDevice final : public DeviceCall<Easy_DeviceSession_Params> {
 public:
  using DeviceCall::DeviceCall;
  static constexpr Easy_Field kParams[] = {kSerialField<Params>, kSessionField<Params>};
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Easy_DelDevice_Result, removed, "False when it was offline, or another session has it")};

  void Run() override {
    fFeatures.devices.GetLedger().End(*this, View(GetParams().session), fFeatures.identity.node,
                                      [this](const Result<bool>& removed) {
                                        if (!removed.Ok()) return End(removed.GetStatus());
                                        Finish(Easy_DelDevice_Result{.removed = *removed});
                                      });
  }
};

template <DeviceRegistry::Extent kExtent>
class FindDevice : public DeviceCall<Easy_Serial_Params> {
 public:
  using DeviceCall::DeviceCall;
  static constexpr Easy_Field kParams[] = {kSerialField<Params>};

  void Run() final {
    const auto onFound = [this](const Result<DeviceRegistry::Online>& device) {
      device.Ok() ? Answer(*device) : End(device.GetStatus());
    };
    fFeatures.devices.Find(View(GetParams().serial), Deadline(), onFound, kExtent);
  }

 private:
  virtual void Answer(const DeviceRegistry::Online& device) = 0;
};

class GetDevice final : public FindDevice<DeviceRegistry::kWhole> {
 public:
  using FindDevice::FindDevice;

 private:
  void Answer(const DeviceRegistry::Online& device) override {
    std::vector<Easy_Channel> channels;
    Finish(device.record.Describe(channels));
  }
};

class GetAssociatedCms final : public FindDevice<DeviceRegistry::kHolderAlone> {
 public:
  using FindDevice::FindDevice;
  using Found = Easy_GetAssociatedCMS_Result;
  static constexpr Easy_Field kResult[] = {EASY_FIELD(Found, node, "The control node's id"),
                                           EASY_FIELD(Found, ip, "Its address"),
                                           EASY_FIELD(Found, port, "Its port")};

 private:
  void Answer(const DeviceRegistry::Online& device) override {
    Finish(
        Found{.node = Text(device.node->name), .ip = Text(device.node->ip), .port = device.node->httpPort});
  }
};

}  // namespace

constinit const Role kSetDeviceRole =
    MakeRole<SetDevice>({.code = Easy_RedisSetDevice_Role,
                         .name = "SetDevice",
                         .help = "Registers a device, or is its heartbeat. It is online for device_ttl.",
                         .params = ShapeOf<Easy_DeviceInfo_Params>(kDeviceFields<Easy_DeviceInfo_Params>)});

constinit const Role kDelDeviceRole =
    MakeRole<DelDevice>({.code = Easy_RedisDelDevice_Role,
                         .name = "DelDevice",
                         .help = "Ends a device's session. Without one, removes only this node's record.",
                         .params = ShapeOf<Easy_DeviceSession_Params>(DelDevice::kParams),
                         .result = ShapeOf<Easy_DelDevice_Result>(DelDevice::kResult)});

constinit const Role kGetDeviceRole =
    MakeRole<GetDevice>({.code = Easy_RedisGetDevice_Role,
                         .name = "GetDevice",
                         .help = "Gives a device that is online, through any node.",
                         .read_only = true,
                         .params = ShapeOf<Easy_Serial_Params>(GetDevice::kParams),
                         .result = kDeviceShape});

constinit const Role kGetAssociatedCmsRole =
    MakeRole<GetAssociatedCms>({.code = Easy_RedisGetAssociatedCMS_Role,
                                .name = "GetAssociatedCMS",
                                .help = "Gives the control node that a device is connected to.",
                                .read_only = true,
                                .params = ShapeOf<Easy_Serial_Params>(GetAssociatedCms::kParams),
                                .result = ShapeOf<Easy_GetAssociatedCMS_Result>(GetAssociatedCms::kResult)});

}  // namespace easy
