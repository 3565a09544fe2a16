#pragma once

#include <deque>

#include "EasyViewing.h"
#include "module/roles/Services.h"

namespace easy {

// Who watched what: a Redis stream of the latest playbacks. Entries wait in memory while Redis is away,
// and one whose reply was lost may be written twice. Event thread only.
class ViewRecord {
 public:
  explicit ViewRecord(Services& services);

  static std::string Encode(const Easy_View& view);
  // The result points into `entry`.
  static Easy_View Decode(std::string_view entry);

  void Add(std::string entry);

 private:
  TimePoint Write();

  Services& fServices;
  const Script fScript;
  std::deque<std::string> fWaiting;
  bool fIsWriting = false;
  TimePoint fRetryAt;
  FunctionTask fWriter;
};

}  // namespace easy
