#include "module/roles/Catalogue.h"
#include "module/roles/Features.h"

namespace easy {
namespace {

Route Describe(const NodeAddress& node, bool isOn) {
  return {sizeof(Route), Text(node.name), Text(node.ip), node.httpPort, node.rtspPort, isOn};
}

// Gives the node that has the stream, if that is alive, or else the one reserved for it.
class GetAssociatedDarwin final : public RoleCall<QTSS_GetAssociatedDarwin_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr Easy_Field kParams[] = {kSerialField<Params>, kChannelField<Params>,
                                           kNodeKindField<Params>};

  static std::string KeyOf(const Features& features, const Params& stream) {
    return features.keys.Live(View(stream.serial), stream.channel);
  }

  static bool Recall(Features& features, const Params&, std::string_view key, uint64_t hash,
                     const Responder& responder) {
    const StreamRegistry::Address node = features.streams.Recall(key, hash);
    if (!node) return false;
    const Route route = Describe(*node, true);
    responder.Succeed(&route);
    return true;
  }

  void Run() override;

 private:
  using Step = void (GetAssociatedDarwin::*)();
  // Is given null for a node that is dead.
  using NodeStep = void (GetAssociatedDarwin::*)(const Node*);

  void WithFreshNodes(Step next);
  void WithNamedNode(std::string_view name, NodeStep next);
  void OnLiveNode(const Node* node);
  void TryOldKey();
  void OnOldNode(const Node* node);
  void Place();
  void OnReservedNode(const Node* node);
  void Answer(const NodeAddress& node, bool isOn) { Finish(Describe(node, isOn)); }

  StreamRegistry::Ticket fTicket = 0;
  TimePoint fExpiry;
  std::string fNodeName;  // the last that Redis gave
  bool fHasDoubtedNodes = false;
};

void GetAssociatedDarwin::Run() {
  if (const StreamRegistry::Address node = fFeatures.streams.Recall(Key(), KeyHash()))
    return Answer(*node, true);
  fTicket = fFeatures.streams.TicketFor(KeyHash());
  fFeatures.streams.Read(Key(), Deadline(), [this](const Result<Reply>& record) {
    if (!record.Ok()) return End(record.GetStatus());
    if ((*record)[0].Text().empty()) return WithFreshNodes(&GetAssociatedDarwin::TryOldKey);
    fExpiry = RecordReader::ExpiryOf(*record, Arrival());
    WithNamedNode((*record)[0].Text(), &GetAssociatedDarwin::OnLiveNode);
  });
}

void GetAssociatedDarwin::WithFreshNodes(Step next) {
  if (fFeatures.nodes.IsFresh()) return (this->*next)();
  fFeatures.nodes.WhenFresh(
      Deadline(), [this, next](const Status& status) { status.Ok() ? (this->*next)() : End(status); });
}

void GetAssociatedDarwin::WithNamedNode(std::string_view name, NodeStep next) {
  NodeTable& nodes = fFeatures.nodes;
  fNodeName = name;
  const Node* known = nodes.FindMediaNode(name);
  if (known != nullptr && nodes.IsFresh()) return (this->*next)(known);
  if (known == nullptr) nodes.DoubtMediaNode(name);
  nodes.WhenFresh(Deadline(), [this, next](const Status& status) {
    status.Ok() ? (this->*next)(fFeatures.nodes.FindMediaNode(fNodeName)) : End(status);
  });
}

void GetAssociatedDarwin::OnLiveNode(const Node* node) {
  if (node == nullptr) return Place();
  fFeatures.streams.Remember(Key(), KeyHash(), fTicket, node->address, fExpiry);
  Answer(*node->address, true);
}

void GetAssociatedDarwin::TryOldKey() {
  if (!fFeatures.nodes.HasOldMediaNode()) return Place();
  fFeatures.streams.Read(fFeatures.keys.LiveWithoutChannel(View(GetParams().serial)), Deadline(),
                         [this](const Result<Reply>& record) {
                           if (!record.Ok()) return End(record.GetStatus());
                           if ((*record)[0].Text().empty()) return Place();
                           WithNamedNode((*record)[0].Text(), &GetAssociatedDarwin::OnOldNode);
                         });
}

// That key does not say which channel is live, which is certain only for a device that has one.
// The others go to the same node, as its next report would overwrite word of any other.
void GetAssociatedDarwin::OnOldNode(const Node* node) {
  if (node == nullptr) return Place();
  fFeatures.devices.Read(View(GetParams().serial), Deadline(),
                         [this, address = node->address](const Result<DeviceRecord>& device) {
                           if (!device.Ok() && device.GetStatus().GetCode() != Status::kNotFound)
                             return End(device.GetStatus());
                           std::vector<Easy_Channel> channels;
                           if (device.Ok()) device->Describe(channels);
                           const bool isOn =
                               channels.size() <= 1 &&
                               GetParams().channel == (channels.empty() ? 1 : channels[0].channel);
                           if (!isOn && fFeatures.nodes.GetDrains().IsDraining(address->name)) return Place();
                           Answer(*address, isOn);
                         });
}

// `fNodeName`, if any, is known by now to be dead, draining or of another kind.
void GetAssociatedDarwin::Place() {
  fFeatures.placement.Place(
      Key(), View(GetParams().kind), fNodeName, Deadline(), [this](const Result<Reply>& reserved) {
        if (!reserved.Ok()) return End(reserved.GetStatus());
        if (reserved->IsText()) return WithNamedNode(reserved->Text(), &GetAssociatedDarwin::OnReservedNode);
        if (std::exchange(fHasDoubtedNodes, true)) {
          return End({Status::kExhausted, fFeatures.nodes.MediaNodes().empty()
                                              ? "no media node is alive; each must report with SetMediaNode"
                                          : GetParams().kind.size > 0
                                              ? "every media node of that kind is dead, draining or full"
                                              : "every media node is draining or full"});
        }
        fFeatures.nodes.DoubtAll();
        WithFreshNodes(&GetAssociatedDarwin::Place);
      });
}

void GetAssociatedDarwin::OnReservedNode(const Node* node) {
  if (node == nullptr || !node->IsOf(View(GetParams().kind)) ||
      fFeatures.nodes.GetDrains().IsDraining(fNodeName))
    return Place();
  Answer(*node->address, false);
}

}  // namespace

constinit const Role kGetAssociatedDarwinRole = MakeRole<GetAssociatedDarwin>(
    {.code = Easy_RedisGetAssociatedDarwin_Role,
     .name = "GetAssociatedDarwin",
     .help = "Gives the media node that has a stream, or reserves the least loaded one for it.",
     .read_only = true,
     .params = ShapeOf<QTSS_GetAssociatedDarwin_Params>(GetAssociatedDarwin::kParams),
     .result = ShapeOf<Route>(kRouteFields)});

}  // namespace easy
