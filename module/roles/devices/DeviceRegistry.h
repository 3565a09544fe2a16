#pragma once

#include "module/roles/devices/DeviceRecord.h"
#include "module/roles/events/EventLog.h"
#include "module/roles/nodes/NodeTable.h"
#include "module/roles/records/FieldReader.h"
#include "module/roles/records/Ledger.h"

namespace easy {

// Which devices are online, and where. Hear() is for any thread, and all else for the event thread.
class DeviceRegistry {
 public:
  struct Online {
    DeviceRecord record;
    std::shared_ptr<const NodeAddress> node;
  };

  // Of a record. An NVR's whole may be large.
  enum Extent { kWhole, kHolderAlone };

  DeviceRegistry(Services& services, NodeTable& nodes, EventLog& events);

  // Takes a heartbeat in memory, if it changes nothing and we would hear of it if the record were lost.
  bool Hear(const Easy_DeviceInfo_Params& device, uint64_t keyHash);
  // Must be called in the turn of `call`.
  void Set(const Call& call, const Easy_DeviceInfo_Params& device,
           std::function<void(const Result<Ledger::Written>&)> done);

  // Fails with kNotFound when the device is offline, as it is once its node has gone.
  void Find(std::string_view serial, TimePoint deadline, std::function<void(Result<Online>)> done,
            Extent extent = kWhole);
  // The record as it stands, whatever has become of its node. Fails with kNotFound when there is none.
  void Read(std::string_view serial, TimePoint deadline, std::function<void(Result<DeviceRecord>)> done,
            Extent extent = kWhole);
  // Null when, by the table as it stands, the run that wrote the record is over.
  std::shared_ptr<const NodeAddress> NodeOf(const DeviceRecord& record) const;

  // The session of a device that this node holds.
  std::optional<std::string_view> SessionOf(std::string_view serial) const;

  // Starts to take this node's devices offline. What is left of them by `until` is the sweeper's.
  void Withdraw(TimePoint until);
  bool HasWithdrawn();

  Ledger& GetLedger() { return fLedger; }
  RecordIndex& Index() { return fIndex; }

 private:
  void TellSuperseded(std::string_view key, std::string_view info) const;
  void TellChange(const RecordChange& change) const;

  Services& fServices;
  NodeTable& fNodes;
  EventLog& fEvents;
  const uint64_t fSeed;
  const std::shared_ptr<const NodeAddress> fSelf;
  RecordIndex fIndex;
  Ledger fLedger;
  const FieldReader fReader;
  const FieldReader fHolderReader;
};

}  // namespace easy
