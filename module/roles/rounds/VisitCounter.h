#pragma once

#include <tsl/robin_set.h>

#include <array>
#include <optional>
#include <vector>

#include "module/roles/rounds/RoundKeys.h"
#include "module/roles/rounds/Verdict.h"
#include "os/Hash.h"
#include "os/OSMutex.h"

namespace easy {

// Counts one round's claims in memory, and makes reports of them for count_visits.lua. Count() is for any
// thread, and all else for the event thread.
class VisitCounter {
 public:
  VisitCounter();

  void Count(Rank rank, Verdict verdict, std::string_view account);

  // The report to send, if there is anything to tell. It stays the same until it is confirmed.
  const std::optional<Args>& Report();
  void Confirm() { fReport.reset(); }
  // Whether losers are left that one report had no room for.
  bool HasBacklog() const { return fHasBacklog; }

 private:
  static constexpr size_t kOutcomes = 4;

  OSMutex fMutex;  // guards the three members below
  std::array<int64_t, kRanks * kOutcomes> fVisits{};
  std::array<std::vector<uint64_t>, kRanks> fLosers;  // hashes, not yet reported
  tsl::robin_set<uint64_t, Unhashed> fSeenLosers;     // spares Redis their repeats

  const std::string fId;
  int64_t fReports = 0;
  std::optional<Args> fReport;
  bool fHasBacklog = false;
};

}  // namespace easy
