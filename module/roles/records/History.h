#pragma once

#include <string>
#include <vector>

#include "module/roles/records/Claim.h"
#include "os/Clock.h"

namespace easy {

// A goodbye, remembered for as long as the record that it ended could have lived.
struct Farewell {
  Claim claim;  // its stamp is 0 if this node never knew it
  std::string holder;
  TimePoint expiry;
  bool isConfirmed = false;
  bool isUntold = false;  // it ended a record of this node's, and no event has said so
};

// The sessions of one key that have ended lately. Redis may come back with an old copy of its data,
// in which any of them is alive, so each goodbye is kept to be said again.
class History {
 public:
  // Whether the session may not come back.
  bool IsOver(uint64_t session) const;
  void MarkOver(uint64_t session);

  // Joins it with an earlier goodbye of that session. The result is valid until the next change.
  Farewell& Add(Farewell farewell);
  Farewell* FirstUnconfirmed();
  bool HasUntold() const;
  void DoubtFarewells();
  // Those without a session are of whatever the holder had, and a later record is not theirs to end.
  void DropAnonymous();

 private:
  std::vector<uint64_t> fOver;
  std::vector<Farewell> fFarewells;
};

}  // namespace easy
