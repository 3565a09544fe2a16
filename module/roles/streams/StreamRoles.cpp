#include "module/roles/Features.h"
#include "module/roles/streams/RoutingCall.h"

namespace easy {
namespace {

class GetAssociatedDarwin final : public StreamCall<QTSS_GetAssociatedDarwin_Params, RoutingCall> {
 public:
  using StreamCall::StreamCall;
  static constexpr Easy_Field kParams[] = {kSerialField<Params>, kChannelField<Params>};

  static bool Recall(Features& features, const Params&, std::string_view key, uint64_t hash,
                     const Responder& responder) {
    const StreamRegistry::Address node = features.streams.Recall(key, hash);
    if (!node) return false;
    const Route route = Describe(*node, true);
    responder.Succeed(&route);
    return true;
  }

  void Run() override { FindRoute(fFeatures, View(GetParams().serial), GetParams().channel); }

 private:
  void OnRoute(const StreamRegistry::Address& node, bool isOn) override { Finish(Describe(*node, isOn)); }
};

class UpdateStreamInfo final : public StreamCall<Easy_StreamInfo_Params> {
 public:
  using StreamCall::StreamCall;
  static constexpr Easy_Field kParams[] = {
      kSerialField<Params>,
      kChannelField<Params>,
      kMediaNodeField<Params>,
      EASY_FIELD(Params, live, "True when the stream starts and while it lasts; false when it ends")
          .Required(),
      EASY_FIELD(Params, publisher,
                 "Names the connection that pushes it, so that a late end harms no later one")
          .Printable(128),
      EASY_FIELD(Params, bitrate, "In bits a second").Range(0, int64_t{1} << 40),
      EASY_FIELD(Params, viewers, "How many are watching")};

  void Run() override {
    fFeatures.streams.Update(*this, GetParams(), [this](const Status& status) { End(status); });
  }
};

}  // namespace

constinit const Role kGetAssociatedDarwinRole = MakeRole<GetAssociatedDarwin>(
    {.code = Easy_RedisGetAssociatedDarwin_Role,
     .name = "GetAssociatedDarwin",
     .help = "Gives the media node that has a stream, or reserves the least loaded one for it.",
     .read_only = true,
     .params = ShapeOf<QTSS_GetAssociatedDarwin_Params>(GetAssociatedDarwin::kParams),
     .result = ShapeOf<RoutingCall::Route>(RoutingCall::kRouteFields)});

constinit const Role kUpdateStreamInfoRole = MakeRole<UpdateStreamInfo>(
    {.code = Easy_RedisUpdateStreamInfo_Role,
     .name = "UpdateStreamInfo",
     .help = "Reports a stream as live on a media node, for stream_ttl, or as ended.",
     .params = ShapeOf<Easy_StreamInfo_Params>(UpdateStreamInfo::kParams)});

}  // namespace easy
