#include <fmt/core.h>

#include "module/core/Cameras.h"
#include "module/roles/Catalogue.h"
#include "module/roles/Features.h"

namespace easy {
namespace {

constexpr Milliseconds kRestAfterFailure{10'000};
constexpr Milliseconds kPushLife{30'000};
// A media node's other viewers wait behind each check.
constexpr Milliseconds kLongestPushCheck{500};
// What a stop command leaves in place of the terms of a push.
constexpr std::string_view kStopped = "stopped";

template <typename Params>
std::string StreamKey(const Features& features, const Params& camera) {
  return features.keys.Live(View(camera.serial), camera.channel);
}

class ListCameras final : public RoleCall<Easy_ListCameras_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr int64_t kMostListed = 1000;
  static constexpr Easy_Field kParams[] = {
      EASY_FIELD(Params, site, "Only this site's").Printable(128),
      EASY_FIELD(Params, cursor, "The last page's next_cursor").Printable(160),
      EASY_FIELD(Params, limit, "The most to give").Range(1, kMostListed).Fallback(kMostListed)};
  static constexpr Easy_Field kCamera[] = {
      kSerialField<Easy_Camera>,
      kChannelField<Easy_Camera>,
      EASY_FIELD(Easy_Camera, name, "For people"),
      EASY_FIELD(Easy_Camera, site, "Where it is"),
      EASY_FIELD(Easy_Camera, pulled, "Whether its node fetches it; if not, it is a device that pushes"),
      EASY_FIELD(Easy_Camera, open, "Whether its site is within its hours")};
  static constexpr Easy_Shape kCameraShape = ShapeOf<Easy_Camera>(kCamera);
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Easy_ListCameras_Result, cameras, "By serial and channel").Items(kCameraShape),
      EASY_FIELD(Easy_ListCameras_Result, next_cursor, "Empty at the end")};

  void Run() override {
    const Params& query = GetParams();
    const Cameras& catalogue = *fFeatures.settings.cameras;
    const Site* site = catalogue.FindSite(View(query.site));
    if (site == nullptr && query.site.size > 0)
      return End({Status::kNotFound, fmt::format("the catalogue has no site \"{}\"", View(query.site))});
    const std::string_view cursor = View(query.cursor);
    const size_t slash = cursor.find('/');
    const std::optional<int64_t> channel = cursor.empty() ? 0 : ParseInteger(cursor.substr(slash + 1));
    if (!channel) return End({Status::kInvalid, "cursor is not one that ListCameras gave"});

    const std::span<const Camera* const> all = site != nullptr ? site->cameras : catalogue.All();
    auto next = std::ranges::lower_bound(all, std::pair(cursor.substr(0, slash), *channel), {}, &Camera::Id);
    std::vector<Easy_Camera> page;
    for (; next != all.end() && std::ssize(page) < query.limit; ++next) {
      const Camera& camera = **next;
      page.push_back({Text(camera.serial), camera.channel, Text(camera.name), Text(camera.siteName),
                      camera.IsPulled(), camera.IsOpen()});
    }
    const std::string following =
        next == all.end() ? "" : fmt::format("{}/{}", (*next)->serial, (*next)->channel);
    Finish(Easy_ListCameras_Result{0, List(page), Text(following)});
  }
};

class GetCameraSource final : public RoleCall<Easy_Camera_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr Easy_Field kParams[] = {kSerialField<Params>, kChannelField<Params>};

  void Run() override {
    const Camera* camera = fFeatures.settings.cameras->Find(View(GetParams().serial), GetParams().channel);
    if (camera == nullptr || !camera->IsPulled())
      return End({Status::kNotFound, "the catalogue has no source for this camera"});
    Finish(Easy_CameraSource_Result{0, Text(camera->source)});
  }
};

// Places a camera that its node pulls, or has a device push.
class OpenCamera final : public RoleCall<Easy_OpenCamera_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr Easy_Field kParams[] = {
      kSerialField<Params>, kChannelField<Params>, kNodeKindField<Params>,
      EASY_FIELD(Params, no_push, "Why no device could push").Range(0, 1024)};

  void Run() override {
    const Params& asked = GetParams();
    const std::string_view failure = fFeatures.cameraStarts.failures.Find(StreamKey(fFeatures, asked));
    if (!failure.empty()) return End({Status::kNotFound, std::string(failure)});
    const Camera* camera = fFeatures.settings.cameras->Find(View(asked.serial), asked.channel);
    fIsPulled = camera != nullptr && camera->IsPulled();
    if (fIsPulled) {
      const QTSS_GetAssociatedDarwin_Params stream{sizeof stream, asked.serial, asked.channel, asked.kind};
      fFeatures.dispatcher.Dispatch(kGetAssociatedDarwinRole, &stream, {OnRoute, this});
    } else if (asked.no_push.size == 0) {
      const Easy_DeviceStream_Params stream{sizeof stream, asked.serial, asked.channel, 0, asked.kind};
      fFeatures.dispatcher.Dispatch(kStartDeviceStreamRole, &stream, {OnRoute, this});
    } else {
      RefusePush();
    }
  }

 private:
  static void OnRoute(void* context, const Easy_Outcome* outcome) {
    auto& self = *static_cast<OpenCamera*>(context);
    if (outcome->error != QTSS_NoErr) return self.Fail(outcome->error, View(outcome->message));
    const Route& route = *static_cast<const Route*>(outcome->result);
    self.Finish(Easy_OpenCamera_Result{0, route.node, route.is_on, self.fIsPulled});
  }

  // That it is offline says more.
  void RefusePush() {
    fFeatures.devices.Find(
        View(GetParams().serial), Deadline(), [this](const Result<DeviceRegistry::Online>& device) {
          const Status online =
              device.Ok() ? device->record.CheckChannel(GetParams().channel) : device.GetStatus();
          online.Ok() ? Fail(QTSS_BadArgument, View(GetParams().no_push)) : End(online);
        });
  }

  bool fIsPulled = false;
};

class ReportCameraStart final : public RoleCall<Easy_CameraStart_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr Easy_Field kParams[] = {kSerialField<Params>, kChannelField<Params>,
                                           EASY_FIELD(Params, started, "Whether the stream came"),
                                           EASY_FIELD(Params, duration_ms, "How long it was waited for")};

  void Run() override {
    const Params& start = GetParams();
    std::string failure;
    if (!start.started) {
      failure = fmt::format("channel {} of \"{}\" is offline: it sent no video within {} ms", start.channel,
                            View(start.serial), start.duration_ms);
      fFeatures.log(LogLevel::kWarning, failure);
    }
    fFeatures.cameraStarts.failures.Set(StreamKey(fFeatures, start), std::move(failure), kRestAfterFailure);
    fFeatures.rankings.Record("camera_starts", fmt::format("{}/{}", View(start.serial), start.channel),
                              Milliseconds(start.duration_ms));
    End({});
  }
};

// The node that holds a device allows its push, and any node may be asked about it.
class PushCall : public RoleCall<Easy_Push_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr Easy_Field kParams[] = {kSerialField<Params>, kChannelField<Params>,
                                           EASY_FIELD(Params, from, "The device's address").Printable(64),
                                           EASY_FIELD(Params, ip, "The media node's").Printable(255),
                                           EASY_FIELD(Params, rtsp_port, "The media node's")};

  static std::string KeyOf(const Features& features, const Params& push) {
    return features.keys.Push(StreamKey(features, push));
  }

 protected:
  std::string Terms() const {
    const Params& push = GetParams();
    return push.from.size == 0 ? "" : fmt::format("{} {} {}", View(push.from), View(push.ip), push.rtsp_port);
  }
};

class AllowPush final : public PushCall {
 public:
  using PushCall::PushCall;

  void Run() override {
    const std::string terms = GetParams().from.size == 0 ? std::string(kStopped) : Terms();
    fFeatures.cameraStarts.pushes.Set(Key(), terms, kPushLife);
    fFeatures.router.Send(Key(), Args::Of("SET", Key(), terms, "PX", kPushLife.count()), Deadline(),
                          [this](const Result<Reply>& written) { End(written.GetStatus()); });
  }
};

// With no `from` it allows nothing, and fails with Easy_Superseded if the last command was to stop.
class CheckPush final : public PushCall {
 public:
  using PushCall::PushCall;

  void Run() override {
    if (IsAllowedBy(fFeatures.cameraStarts.pushes.Find(Key()))) return End({});
    fFeatures.router.Send(Key(), Args::Of("GET", Key()), std::min(Deadline(), Now() + kLongestPushCheck),
                          [this](const Result<Reply>& terms) {
                            if (GetParams().from.size == 0 && IsStopped(terms))
                              return End({Status::kSuperseded, "the device was told to stop"});
                            if (!terms.Ok() || IsAllowedBy(terms->Text())) return End(terms.GetStatus());
                            End({Status::kNotFound, "no device at this address was told to push this here"});
                          });
  }

 private:
  bool IsAllowedBy(std::string_view terms) const { return !terms.empty() && terms == Terms(); }

  // Redis may have missed our own last command, and we another node's.
  bool IsStopped(const Result<Reply>& shared) const {
    const std::string_view own = fFeatures.cameraStarts.pushes.Find(Key());
    return shared.Ok() ? shared->Text() == kStopped && (own.empty() || own == kStopped) : own == kStopped;
  }
};

}  // namespace

constinit const Role kListCamerasRole =
    MakeRole<ListCameras>({.code = Easy_ListCameras_Role,
                           .name = "ListCameras",
                           .help = "Lists the catalogue's cameras, or one site's, without their sources.",
                           .read_only = true,
                           .params = ShapeOf<Easy_ListCameras_Params>(ListCameras::kParams),
                           .result = ShapeOf<Easy_ListCameras_Result>(ListCameras::kResult)});

constinit const Role kGetCameraSourceRole = MakeRole<GetCameraSource>(
    {.code = Easy_GetCameraSource_Role, .params = ShapeOf<Easy_Camera_Params>(GetCameraSource::kParams)});

constinit const Role kOpenCameraRole = MakeRole<OpenCamera>(
    {.code = Easy_OpenCamera_Role, .params = ShapeOf<Easy_OpenCamera_Params>(OpenCamera::kParams)});

constinit const Role kReportCameraStartRole =
    MakeRole<ReportCameraStart>({.code = Easy_ReportCameraStart_Role,
                                 .params = ShapeOf<Easy_CameraStart_Params>(ReportCameraStart::kParams)});

constinit const Role kAllowPushRole = MakeRole<AllowPush>(
    {.code = Easy_AllowPush_Role, .params = ShapeOf<Easy_Push_Params>(PushCall::kParams)});

constinit const Role kCheckPushRole = MakeRole<CheckPush>(
    {.code = Easy_CheckPush_Role, .read_only = true, .params = ShapeOf<Easy_Push_Params>(PushCall::kParams)});

}  // namespace easy
