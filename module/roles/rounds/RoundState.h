#pragma once

#include <array>
#include <vector>

#include "EasyRounds.h"
#include "module/redis/Reply.h"
#include "module/roles/rounds/RoundKeys.h"
#include "os/Clock.h"

namespace easy {

// Times are in milliseconds since 1970.
Result<int64_t> ParseTime(std::string_view field, std::string_view rfc3339);
std::string FormatTime(int64_t time);

// One moment of a round, as round_header.lua describes it. Times are by Redis's clock, and 0 is not yet.
struct RoundState {
  enum Stage { kDraft, kLoading, kScheduled, kOpen, kClosed, kRetired };
  // How long after the close the nodes' counts are still taken.
  static constexpr Milliseconds kCountingGrace{2000};

  RoundState(RoundName name, Reply fields, TimePoint sentAt);

  // The stage as a claim would find it, whether or not the keeper has got to it.
  Stage StageByClock() const;
  // No later than when Redis's clock shows `time`.
  TimePoint When(int64_t time) const;
  // When it was closed, if that was early.
  int64_t EndsAt() const { return closedAt > 0 ? std::min(closedAt, closesAt) : closesAt; }
  // It is closed, its counts can change no more, and its data is still there.
  bool IsFinal() const { return stage == kClosed && now >= closedAt + kCountingGrace.count(); }
  int64_t Left(Rank pool) const { return loaded[pool] - counts[pool].accounts_won; }
  // Their texts point into this.
  std::vector<Easy_RoundCamera> Cameras() const;

  RoundName round;
  TimePoint askedAt;
  int64_t now;
  Stage stage;
  int64_t opensAt, closesAt, redeemUntil, closedAt, archivedAt;
  int64_t fence;
  bool needsReplica;
  std::string cameras;  // packed
  std::array<int64_t, kPools> size, loaded;
  int64_t listItems;
  int64_t logFrom, logTo, logSize;  // its wins are in the log's entries from the first up to the second
  std::array<Easy_RankCounts, kRanks> counts{};
};

// A round as the ABI shows it. It points into the state, and into itself.
class RoundReport {
 public:
  explicit RoundReport(const RoundState& state);
  RoundReport(const RoundReport&) = delete;

  const Easy_Round& Get() const { return fRound; }

 private:
  const std::string fOpensAt, fClosesAt, fRedeemUntil;
  const std::vector<Easy_RoundCamera> fCameras;
  Easy_Round fRound;
};

// One entry of the winners' log: the wins of one batch.
class WinEntry {
 public:
  explicit WinEntry(std::string_view entry)
      : roundId(TakeLine(entry)),
        rank(TakeLine(entry) == "1" ? kOrdinary : kAllowed),
        time(ParseInteger(TakeLine(entry)).value_or(0)),
        fRest(entry) {}

  // Moves to the next win, if there is one.
  bool Next() {
    account = TakeLine(fRest);
    code = TakeLine(fRest);
    return !account.empty();
  }

  const std::string_view roundId;
  const Rank rank;
  const int64_t time;
  std::string_view account, code;

 private:
  std::string_view fRest;
};

}  // namespace easy
