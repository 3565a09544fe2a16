#pragma once

#include "module/core/Batcher.h"
#include "module/roles/Services.h"

namespace easy {

// Boards of names, each with the last duration that was recorded for it within a day. A full board
// drops its quickest. Event thread only.
class Rankings {
 public:
  static constexpr int64_t kMaxNames = 10'000;
  static constexpr Milliseconds kLongest = std::chrono::days(366);

  explicit Rankings(Services& services);

  void Record(std::string_view board, std::string_view name, Milliseconds duration, TimePoint deadline,
              ReplyCallback done);
  // The same, for a caller that goes on whatever becomes of it.
  void Record(std::string_view board, std::string_view name, Milliseconds duration);
  // The reply is how many lie between the two, and an array of the slowest's names and durations.
  void List(std::string_view board, Milliseconds least, Milliseconds most, int64_t limit, TimePoint deadline,
            ReplyCallback done);

 private:
  Services& fServices;
  Batcher fRecorder;
  const Script fLister;
};

}  // namespace easy
