#include "module/roles/streams/RoutingCall.h"

#include "module/roles/Features.h"

namespace easy {
namespace {

// Bounds the harm of a change that tracking cannot show, such as SWAPDB.
constexpr Milliseconds kLongestCached{60'000};

}  // namespace

void RoutingCall::FindRoute(Features& features, std::string_view serial, int64_t channel) {
  if (const StreamRegistry::Address node = features.streams.Recall(Key(), KeyHash()))
    return OnRoute(node, true);
  fShared = &features;
  fSerial = serial;
  fChannel = channel;
  fTicket = features.streams.TicketFor(KeyHash());
  features.streams.Read(Key(), Deadline(), [this, askedAt = Now()](const Result<Reply>& record) {
    if (!record.Ok()) return End(record.GetStatus());
    if ((*record)[0].Text().empty()) return WithFreshNodes(&RoutingCall::TryOldKey);
    fExpiry = std::min(RecordReader::ExpiryOf(*record, askedAt), askedAt + kLongestCached);
    WithNamedNode((*record)[0].Text(), &RoutingCall::OnLiveNode);
  });
}

void RoutingCall::WithFreshNodes(Step next) {
  if (fShared->nodes.IsFresh()) return (this->*next)();
  fShared->nodes.WhenFresh(
      Deadline(), [this, next](const Status& status) { status.Ok() ? (this->*next)() : End(status); });
}

void RoutingCall::WithNamedNode(std::string_view name, Step next) {
  fNodeName = name;
  if (fShared->nodes.FindMediaNode(name) == nullptr) fShared->nodes.DoubtMediaNode(name);
  WithFreshNodes(next);
}

void RoutingCall::OnLiveNode() {
  const Node* node = fShared->nodes.FindMediaNode(fNodeName);
  if (node == nullptr) return Place();
  fShared->streams.Remember(Key(), KeyHash(), fTicket, node->address, fExpiry);
  OnRoute(node->address, true);
}

void RoutingCall::TryOldKey() {
  if (!fShared->nodes.HasOldMediaNode()) return Place();
  fShared->streams.Read(fShared->keys.LiveWithoutChannel(fSerial), Deadline(),
                        [this](const Result<Reply>& record) {
                          if (!record.Ok()) return End(record.GetStatus());
                          if ((*record)[0].Text().empty()) return Place();
                          WithNamedNode((*record)[0].Text(), &RoutingCall::OnOldNode);
                        });
}

// That key does not say which channel is live, which is certain only for a device that has one.
// The others go to the same node, as its next report would overwrite word of any other.
void RoutingCall::OnOldNode() {
  const Node* node = fShared->nodes.FindMediaNode(fNodeName);
  if (node == nullptr) return Place();
  fShared->devices.Read(
      fSerial, Deadline(), [this, address = node->address](const Result<DeviceRecord>& device) {
        if (!device.Ok() && device.GetStatus().GetCode() != Status::kNotFound) return End(device.GetStatus());
        std::vector<Easy_Channel> channels;
        if (device.Ok()) device->Describe(channels);
        const bool isOn = channels.size() <= 1 && fChannel == (channels.empty() ? 1 : channels[0].channel);
        if (!isOn && fShared->nodes.GetDrains().IsDraining(address->name)) return Place();
        OnRoute(address, isOn);
      });
}

// `fNodeName`, if any, is known by now to be dead or draining.
void RoutingCall::Place() {
  fShared->placement.Place(Key(), fNodeName, Deadline(), [this](const Result<Reply>& reserved) {
    if (!reserved.Ok()) return End(reserved.GetStatus());
    if (reserved->IsText()) return WithNamedNode(reserved->Text(), &RoutingCall::OnReservedNode);
    if (std::exchange(fHasDoubtedNodes, true)) {
      return End({Status::kExhausted, fShared->nodes.MediaNodes().empty()
                                          ? "no media node is alive; each must report with SetMediaNode"
                                          : "every media node is draining or full"});
    }
    fShared->nodes.DoubtAll();
    WithFreshNodes(&RoutingCall::Place);
  });
}

void RoutingCall::OnReservedNode() {
  const Node* node = fShared->nodes.FindMediaNode(fNodeName);
  if (node == nullptr || fShared->nodes.GetDrains().IsDraining(fNodeName)) return Place();
  OnRoute(node->address, false);
}

}  // namespace easy
