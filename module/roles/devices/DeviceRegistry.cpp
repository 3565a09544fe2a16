#include "module/roles/devices/DeviceRegistry.h"

namespace easy {
namespace {

Status Offline(std::string_view serial) {
  return {Status::kNotFound, "device \"" + std::string(serial) + "\" is not online"};
}

}  // namespace

DeviceRegistry::DeviceRegistry(Services& services, NodeTable& nodes, EventLog& events)
    : fServices(services),
      fNodes(nodes),
      fEvents(events),
      fSeed(Hash(services.identity.writer)),
      fSelf(std::make_shared<NodeAddress>(services.identity.node, services.identity.ip,
                                          services.identity.port, 0)),
      fIndex(services),
      fLedger(services, {.holderField = DeviceRecord::kHolderField,
                         .otherFields = DeviceRecord::FieldsToWrite(),
                         .ttl = services.settings.deviceTtl,
                         .index = &fIndex,
                         .hasOldWriter = [&nodes] { return nodes.HasOldControlNode(); },
                         .onSuperseded = std::bind_front(&DeviceRegistry::TellSuperseded, this),
                         .onChange = std::bind_front(&DeviceRegistry::TellChange, this)}),
      fReader(services.router, DeviceRecord::FieldsToRead()),
      fHolderReader(services.router, DeviceRecord::HolderFields()) {}

// An old CMS deletes records without a word, and so does eviction.
bool DeviceRegistry::Hear(const Easy_DeviceInfo_Params& device, uint64_t keyHash) {
  return fServices.router.IsTracking() && !fServices.router.MayEvict() && !fNodes.HasOldControlNode() &&
         fLedger.Hear(keyHash, DeviceRecord::Fingerprint(device, fSeed));
}

void DeviceRegistry::Set(const Call& call, const Easy_DeviceInfo_Params& device,
                         std::function<void(const Result<Ledger::Written>&)> done) {
  Result<DeviceRecord::Encoded> encoded = DeviceRecord::Encode(device);
  if (!encoded.Ok()) return done(encoded.GetStatus());
  fLedger.Put(call,
              {View(device.session), fServices.identity.node, std::move(encoded->values), encoded->info,
               DeviceRecord::Fingerprint(device, fSeed)},
              std::move(done));
}

void DeviceRegistry::Find(std::string_view serial, TimePoint deadline,
                          std::function<void(Result<Online>)> done, Extent extent) {
  auto onRead = [this, deadline, done = std::move(done)](Result<DeviceRecord> record) {
    if (!record.Ok()) return done(record.GetStatus());
    std::shared_ptr<const NodeAddress> node = NodeOf(*record);
    if (node == fSelf || (node && fNodes.IsFresh())) return done(Online{std::move(*record), std::move(node)});
    if (!node) fNodes.DoubtKey(fServices.keys.Of(Keys::kEasyCms, record->NodeId()));
    fNodes.WhenFresh(deadline, [this, record = std::move(*record), done](const Status& status) {
      std::shared_ptr<const NodeAddress> confirmed = NodeOf(record);
      if (!status.Ok() || !confirmed) return done(status.Ok() ? Offline(record.Serial()) : status);
      done(Online{record, std::move(confirmed)});
    });
  };
  Read(serial, deadline, std::move(onRead), extent);
}

void DeviceRegistry::Read(std::string_view serial, TimePoint deadline,
                          std::function<void(Result<DeviceRecord>)> done, Extent extent) {
  const FieldReader& reader = extent == kWhole ? fReader : fHolderReader;
  reader.Read(fServices.keys.Device(serial), deadline,
              [serial = std::string(serial), done = std::move(done)](const Result<Reply>& values) {
                if (!values.Ok()) return done(values.GetStatus());
                if ((*values)[0].Text().empty()) return done(Offline(serial));
                done(DeviceRecord(serial, *values));
              });
}

std::shared_ptr<const NodeAddress> DeviceRegistry::NodeOf(const DeviceRecord& record) const {
  if (record.NodeId() == fSelf->name) return record.Writer() == fServices.identity.writer ? fSelf : nullptr;
  const Node* node = fNodes.FindControlNode(record.NodeId());
  return node != nullptr && node->writer == record.Writer() ? node->address : nullptr;
}

std::optional<std::string_view> DeviceRegistry::SessionOf(std::string_view serial) const {
  const std::optional<std::string_view> info = fLedger.LastFieldOf(fServices.keys.Device(serial));
  return info ? std::optional(DeviceRecord::SessionIn(*info)) : std::nullopt;
}

void DeviceRegistry::Withdraw(TimePoint until) {
  fIndex.Abandon();
  fLedger.Withdraw(until);
}

bool DeviceRegistry::HasWithdrawn() {
  return fLedger.HasNothingDue() && fServices.dispatcher.Pending() == 0 ? fIndex.Drop() : fLedger.IsSettled();
}

void DeviceRegistry::TellChange(const RecordChange& change) const {
  static constexpr std::array kTypes = {Event::kDeviceOnline, Event::kDeviceMoved, Event::kDeviceOffline};
  fEvents.Tell({.type = kTypes[change.kind],
                .serial = fServices.keys.NameIn(change.key, Keys::kDevice),
                .node = change.holder,
                .formerNode = change.formerHolder});
}

void DeviceRegistry::TellSuperseded(std::string_view key, std::string_view info) const {
  const Easy_DeviceSession_Params notice{sizeof notice, Text(fServices.keys.NameIn(key, Keys::kDevice)),
                                         Text(DeviceRecord::SessionIn(info))};
  if (fServices.notify) fServices.notify(Easy_SessionSuperseded_Notice, &notice);
}

}  // namespace easy
