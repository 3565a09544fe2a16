#include "module/roles/Catalogue.h"
#include "module/roles/Features.h"

namespace easy {
namespace {

class UpdateStreamInfo final : public RoleCall<Easy_StreamInfo_Params> {
 public:
  using RoleCall::RoleCall;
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

  static std::string KeyOf(const Features& features, const Params& stream) {
    return features.keys.Live(View(stream.serial), stream.channel);
  }

  void Run() override {
    fFeatures.streams.Update(*this, GetParams(), [this](const Status& status) { End(status); });
  }
};

}  // namespace

constinit const Role kUpdateStreamInfoRole = MakeRole<UpdateStreamInfo>(
    {.code = Easy_RedisUpdateStreamInfo_Role,
     .name = "UpdateStreamInfo",
     .help = "Reports a stream as live on a media node, for stream_ttl, or as ended.",
     .params = ShapeOf<Easy_StreamInfo_Params>(UpdateStreamInfo::kParams)});

}  // namespace easy
