#include "module/roles/Catalogue.h"
#include "module/roles/Features.h"
#include "module/roles/NameRange.h"

namespace easy {
namespace {

constexpr Easy_Field kNodeFields[] = {
    EASY_FIELD(Easy_ControlNode, node, "Its id"),
    EASY_FIELD(Easy_ControlNode, ip, "Its address"),
    EASY_FIELD(Easy_ControlNode, port, "The port that devices connect to"),
    EASY_FIELD(Easy_ControlNode, load, "Its connections, as last reported"),
    EASY_FIELD(Easy_ControlNode, devices, "The devices that it holds"),
    EASY_FIELD(Easy_ControlNode, old, "Whether it is an EasyCMS, whose devices are not counted")};
constexpr Easy_Shape kNodeShape = ShapeOf<Easy_ControlNode>(kNodeFields);

// Counts each node's index of devices, which costs the same however long that is.
class ListControlNodes final : public RoleCall<NoParams> {
 public:
  using RoleCall::RoleCall;
  using Listing = Easy_ListControlNodes_Result;
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Listing, nodes, "The nodes that are alive, by id").Items(kNodeShape),
      EASY_FIELD(Listing, total_devices, "The devices that are online at all our nodes")};

  void Run() override {
    fFeatures.nodes.DoubtControlNodes();
    fFeatures.nodes.WhenFresh(Deadline(),
                              [this](const Status& status) { status.Ok() ? Count() : End(status); });
  }

 private:
  struct Counted {
    Node node;
    int64_t devices = 0;
  };

  void Count() {
    for (const Node* node : fFeatures.nodes.ControlNodes()) fNodes.push_back({*node});
    const Gather counts(fNodes.size() + 1,
                        [this](const Status& status) { status.Ok() ? Answer() : End(status); });
    for (Counted& counted : fNodes) {
      if (counted.node.writer.empty()) {
        counts.Arrive({});
        continue;
      }
      const std::string key = fFeatures.keys.DeviceIndex(counted.node.writer);
      fFeatures.router.Send(key, Args::Of("ZLEXCOUNT", key, NameRange("", "")), Deadline(),
                            [&counted, counts](const Result<Reply>& devices) {
                              if (devices.Ok()) counted.devices = devices->Integer();
                              counts.Arrive(devices.GetStatus());
                            });
    }
    counts.Arrive({});  // only now may the call end
  }

  void Answer() {
    std::vector<Easy_ControlNode> nodes;
    int64_t total = 0;
    for (const auto& [node, devices] : fNodes) {
      const NodeAddress& address = *node.address;
      nodes.push_back(
          {Text(address.name), Text(address.ip), address.httpPort, node.load, devices, node.writer.empty()});
      total += devices;
    }
    Finish(Listing{.nodes = List(nodes), .total_devices = total});
  }

  std::vector<Counted> fNodes;
};

}  // namespace

constinit const Role kListControlNodesRole =
    MakeRole<ListControlNodes>({.code = Easy_ListControlNodes_Role,
                                .name = "ListControlNodes",
                                .help = "Lists the control nodes that are alive, and counts their devices.",
                                .read_only = true,
                                .result = ShapeOf<Easy_ListControlNodes_Result>(ListControlNodes::kResult)});

}  // namespace easy
