#pragma once

#include "EasyRedisModule.h"
#include "module/roles/TrackedCache.h"
#include "module/roles/events/EventLog.h"
#include "module/roles/records/FieldReader.h"
#include "module/roles/records/Ledger.h"
#include "module/roles/streams/Placement.h"
#include "module/roles/streams/StreamIndex.h"

namespace easy {

// Which streams are live, and on which media node. Recall() is for any thread, and all else for the
// event thread.
class StreamRegistry {
 public:
  using Address = std::shared_ptr<const NodeAddress>;
  using Ticket = TrackedCache<Address>::Ticket;

  StreamRegistry(Services& services, NodeTable& nodes, Placement& placement, EventLog& events);

  // Must be called in the turn of `call`.
  void Update(const Call& call, const Easy_StreamInfo_Params& stream, StatusCallback done);

  // The reply's first value names the stream's node.
  void Read(std::string_view key, TimePoint deadline, ReplyCallback done) {
    fReader.Read(key, deadline, std::move(done));
  }

  // The same, followed by its viewers and its bitrate.
  void ReadWhole(std::string_view key, TimePoint deadline, ReplyCallback done) {
    fWholeReader.Read(key, deadline, std::move(done));
  }
  StreamIndex& Index() { return fIndex; }

  // The live node of a live stream, if memory knows and would have heard of a change.
  Address Recall(std::string_view key, uint64_t keyHash);
  Ticket TicketFor(uint64_t keyHash) const { return fCache.TicketFor(keyHash); }
  void Remember(std::string_view key, uint64_t keyHash, Ticket ticket, Address node, TimePoint expiry) {
    fCache.Store(key, keyHash, ticket, std::move(node), expiry);
  }

  int64_t Held() const { return fLedger.Held(); }
  int64_t CachedBytes() const { return fCache.Bytes(); }
  void Reconfigure() { fCache.Reconfigure(); }

 private:
  Placement& fPlacement;
  Ledger fLedger;
  RecordReader fReader;
  const FieldReader fWholeReader;
  StreamIndex fIndex;
  TrackedCache<Address> fCache;
};

}  // namespace easy
