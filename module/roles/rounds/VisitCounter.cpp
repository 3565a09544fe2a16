#include "module/roles/rounds/VisitCounter.h"

#include "module/roles/rounds/RoundState.h"

namespace easy {
namespace {

constexpr size_t kLosersPerReport = 2000;
constexpr size_t kMaxSeenLosers = 250'000;
// While Redis is away, further losers count as visits alone.
constexpr size_t kMaxUnreportedLosers = 2'000'000;

}  // namespace

VisitCounter::VisitCounter() : fId(RandomHex(8)) {}

void VisitCounter::Count(Rank rank, Verdict verdict, std::string_view account) {
  if (verdict == Verdict::kDenied) verdict = Verdict::kSoldOut;
  const OSMutexLocker locker(fMutex);
  ++fVisits[rank * kOutcomes + static_cast<size_t>(verdict)];
  if (verdict != Verdict::kSoldOut || fLosers[rank].size() == kMaxUnreportedLosers) return;
  if (fSeenLosers.size() == kMaxSeenLosers) fSeenLosers.clear();
  if (const uint64_t hash = Hash(account); fSeenLosers.insert(hash).second) fLosers[rank].push_back(hash);
}

const std::optional<Args>& VisitCounter::Report() {
  if (fReport) return fReport;
  const OSMutexLocker locker(fMutex);
  if (!fHasBacklog && fVisits == decltype(fVisits){}) return fReport;
  Args& report = fReport.emplace(Args::Of(fId, ++fReports, RoundState::kCountingGrace.count()));
  for (const int64_t visits : std::exchange(fVisits, {})) report.Add(visits);
  Args hashes;
  fHasBacklog = false;
  for (std::vector<uint64_t>& losers : fLosers) {
    const size_t count = std::min(losers.size(), kLosersPerReport - hashes.Count());
    report.Add(static_cast<int64_t>(count));
    for (size_t index = losers.size() - count; index < losers.size(); ++index) {
      hashes.Add(std::string_view(reinterpret_cast<const char*>(&losers[index]), sizeof(uint64_t)));
    }
    losers.resize(losers.size() - count);
    fHasBacklog = fHasBacklog || !losers.empty();
  }
  report.Add(hashes);
  return fReport;
}

}  // namespace easy
