#pragma once

#include "EasyRedisModule.h"
#include "module/core/Gather.h"
#include "module/roles/records/Ledger.h"

namespace easy {

// Writes the keys of nodes: this one's, and those of the media nodes that report to it. Event thread only.
class NodeRegistry {
 public:
  explicit NodeRegistry(Services& services);

  static std::string OwnKey(const Services& services);
  static std::string KeyOf(const Services& services, const Easy_MediaNode_Params& node);

  // Both must be called in the turn of `call`, for the key above.
  void KeepAlive(const Call& call, int64_t load, StatusCallback done);
  void Report(const Call& call, const Easy_MediaNode_Params& node, StatusCallback done);

  // Deletes a media node's key, in that key's turn.
  void Retract(std::string key, std::string ip, StatusCallback done = nullptr);

  Ledger& OwnLedger() { return fOwn; }

 private:
  void Write(Ledger& ledger, const Call& call, const Record& record, StatusCallback done);

  Services& fServices;
  Ledger fOwn;
  Ledger fMedia;
  Batcher fDirectory;
  bool fHasHadKey = false;
};

}  // namespace easy
