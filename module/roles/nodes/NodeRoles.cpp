#include "module/roles/Catalogue.h"
#include "module/roles/Features.h"

namespace easy {
namespace {

template <typename Struct>
constexpr Field kHttpPort =
    EASY_FIELD(Struct, http_port, "The port of its HTTP API").Range(1, UINT16_MAX).Required();
template <typename Struct>
constexpr Field kRtspPort = EASY_FIELD(Struct, rtsp_port, "Its RTSP port").Range(1, UINT16_MAX).Required();

class Ttl final : public RoleCall<Easy_TTL_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr bool kIsVital = true;
  static constexpr bool kIsCounted = false;
  static constexpr Easy_Field kParams[] = {EASY_FIELD(Params, load, "How many connections this node has")};

  static std::string KeyOf(const Features& features, const Params&) { return NodeRegistry::OwnKey(features); }

  void Run() override {
    fFeatures.nodeRegistry.KeepAlive(*this, GetParams().load, [this](const Status& status) { End(status); });
  }
};

class SetMediaNode final : public RoleCall<Easy_MediaNode_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr Easy_Field kParams[] = {
      kMediaNodeField<Params>,
      EASY_FIELD(Params, ip, "Its address, as cameras and players reach it").Name().Range(1, 255),
      kHttpPort<Params>,
      kRtspPort<Params>,
      EASY_FIELD(Params, load, "How many streams or sessions it carries now").Required(),
      EASY_FIELD(Params, weight, "Its share of new streams").Range(1, 1'000'000).Fallback(1),
      EASY_FIELD(Params, capacity, "The load at which it is full; no limit if left out"),
      EASY_FIELD(Params, kind,
                 "Its software; easydarwin if left out, and only those are shown to old servers")
          .Printable(64)};

  static std::string KeyOf(const Features& features, const Params& node) {
    return NodeRegistry::KeyOf(features, node);
  }

  // The new load goes into the table first, so that no placement sees a stream counted in neither.
  void Run() override {
    fFeatures.nodeRegistry.Report(*this, GetParams(), [this](const Status& status) {
      if (!status.Ok()) return End(status);
      fFeatures.nodes.DoubtKey(std::string(Key()));
      fFeatures.nodes.WhenFresh(Deadline(), [this](const Status&) {
        RetractFormerKind();
        fFeatures.placement.OnLoadReported(View(GetParams().node), Deadline(),
                                           [this](const Result<Reply>&) { End({}); });
      });
    });
  }

 private:
  // Or old servers would go on sending streams to what is no longer an EasyDarwin.
  void RetractFormerKind() {
    const std::string_view name = View(GetParams().node);
    const bool wasEasyDarwin = fFeatures.keys.NameIn(Key(), Keys::kEasyDarwin).empty();
    const Node* former = fFeatures.nodes.FindMediaNode(name, wasEasyDarwin);
    if (former == nullptr || former->writer.empty()) return;
    fFeatures.nodeRegistry.Retract(
        fFeatures.keys.Of(wasEasyDarwin ? Keys::kEasyDarwin : Keys::kMediaNode, name), former->address->ip);
  }
};

class DelMediaNode final : public RoleCall<Easy_DelMediaNode_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr Easy_Field kParams[] = {kMediaNodeField<Params>};

  void Run() override {
    fFeatures.nodes.DoubtMediaNode(View(GetParams().node));
    fFeatures.nodes.WhenFresh(Deadline(),
                              [this](const Status& status) { status.Ok() ? Retract() : End(status); });
  }

 private:
  void Retract() {
    const Node* node = fFeatures.nodes.FindMediaNode(View(GetParams().node));
    if (node == nullptr) return End({});
    const std::string key =
        NodeRegistry::KeyOf(fFeatures, {.node = GetParams().node, .kind = Text(node->kind)});
    fFeatures.nodeRegistry.Retract(key, node->address->ip, [this, key](const Status& status) {
      if (!status.Ok()) return End(status);
      fFeatures.nodes.DoubtKey(key);
      fFeatures.nodes.WhenFresh(Deadline(), [this](const Status&) { End({}); });
    });
  }
};

class ListMediaNodes final : public RoleCall<NoParams> {
 public:
  using RoleCall::RoleCall;
  static constexpr Easy_Field kNode[] = {
      kMediaNodeField<Easy_MediaNode>,
      EASY_FIELD(Easy_MediaNode, ip, "Its address"),
      kHttpPort<Easy_MediaNode>,
      kRtspPort<Easy_MediaNode>,
      EASY_FIELD(Easy_MediaNode, load, "As last reported"),
      EASY_FIELD(Easy_MediaNode, reserved, "Streams sent there that the report does not count yet"),
      EASY_FIELD(Easy_MediaNode, weight, "Its share of new streams"),
      EASY_FIELD(Easy_MediaNode, capacity, "The load at which it is full; 0 for no limit"),
      EASY_FIELD(Easy_MediaNode, kind, "Its software"),
      EASY_FIELD(Easy_MediaNode, draining, "Whether it is kept from new streams")};
  static constexpr Easy_Shape kNodeShape = ShapeOf<Easy_MediaNode>(kNode);
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Easy_ListMediaNodes_Result, nodes, "The nodes that are alive, by name").Items(kNodeShape)};

  void Run() override {
    fFeatures.nodes.DoubtAll();
    fFeatures.placement.Survey(Deadline(), [this](const Result<Placement::Loads>& loads) {
      loads.Ok() ? Answer(*loads) : End(loads.GetStatus());
    });
  }

 private:
  void Answer(const Placement::Loads& loads) {
    std::vector<Easy_MediaNode> list;
    for (const auto& [node, reserved] : loads) {
      const NodeAddress& address = *node.address;
      list.push_back({Text(address.name), Text(address.ip), address.httpPort, address.rtspPort, node.load,
                      reserved, node.weight, node.capacity, Text(node.kind),
                      fFeatures.nodes.GetDrains().IsDraining(address.name)});
    }
    Finish(Easy_ListMediaNodes_Result{.nodes = List(list)});
  }
};

class DrainMediaNode final : public RoleCall<Easy_DrainMediaNode_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr Easy_Field kParams[] = {
      kMediaNodeField<Params>,
      EASY_FIELD(Params, draining, "True keeps new streams from it; those it has stay").Required()};

  static std::string KeyOf(const Features& features, const Params& drain) {
    return NodeRegistry::KeyOf(features, {.node = drain.node});
  }

  // Merging first brings in the latest drain from any node, which this one must outrank.
  void Run() override {
    const Gather reads(2, [this](const Status& status) { status.Ok() ? Set() : End(status); });
    const StatusCallback arrive = [reads](const Status& status) { reads.Arrive(status); };
    fFeatures.nodes.GetDrains().Merge(Deadline(), arrive);
    fFeatures.nodes.DoubtMediaNode(View(GetParams().node));
    fFeatures.nodes.WhenFresh(Deadline(), arrive);
  }

 private:
  void Set() {
    const std::string_view name = View(GetParams().node);
    Drains& drains = fFeatures.nodes.GetDrains();
    if (fFeatures.nodes.FindMediaNode(name) == nullptr && !drains.IsDraining(name)) {
      return End({Status::kNotFound, "no media node named \"" + std::string(name) + "\" is alive"});
    }
    drains.Set(name, GetParams().draining);
    drains.Merge(Deadline(), [this](const Status& status) {
      if (!status.Ok()) fFeatures.nodes.DoubtAll();  // which tries again until Redis has it
      End(Switches::AfterSet(status));
    });
  }
};

}  // namespace

constinit const Role kTtlRole =
    MakeRole<Ttl>({.code = Easy_RedisTTL_Role,
                   .name = "TTL",
                   .help = "Keeps this node alive, and with it its devices. The host calls it on a timer.",
                   .params = ShapeOf<Easy_TTL_Params>(Ttl::kParams)});

constinit const Role kSetMediaNodeRole =
    MakeRole<SetMediaNode>({.code = Easy_RedisSetMediaNode_Role,
                            .name = "SetMediaNode",
                            .help = "Reports a media node and its load. It is alive for node_ttl.",
                            .params = ShapeOf<Easy_MediaNode_Params>(SetMediaNode::kParams)});

constinit const Role kDelMediaNodeRole =
    MakeRole<DelMediaNode>({.code = Easy_RedisDelMediaNode_Role,
                            .name = "DelMediaNode",
                            .help = "Reports a media node as dead, without waiting for node_ttl.",
                            .params = ShapeOf<Easy_DelMediaNode_Params>(DelMediaNode::kParams)});

constinit const Role kListMediaNodesRole =
    MakeRole<ListMediaNodes>({.code = Easy_RedisListMediaNodes_Role,
                              .name = "ListMediaNodes",
                              .help = "Lists the media nodes that are alive.",
                              .read_only = true,
                              .result = ShapeOf<Easy_ListMediaNodes_Result>(ListMediaNodes::kResult)});

constinit const Role kDrainMediaNodeRole =
    MakeRole<DrainMediaNode>({.code = Easy_RedisDrainMediaNode_Role,
                              .name = "DrainMediaNode",
                              .help = "Keeps new streams from a media node, or lets them come again.",
                              .params = ShapeOf<Easy_DrainMediaNode_Params>(DrainMediaNode::kParams)});

}  // namespace easy
