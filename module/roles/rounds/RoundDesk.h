#pragma once

#include <memory>
#include <unordered_map>

#include "module/core/Batcher.h"
#include "module/roles/rounds/RoundMemory.h"
#include "module/roles/rounds/RoundStore.h"
#include "module/roles/rounds/VisitCounter.h"

namespace easy {

// Takes one round's claims on this node. RankOf() and Recall() are for any thread once LoadLists() has
// ended, and all else for the event thread. Whoever awaits one of its replies holds it.
class RoundDesk : public std::enable_shared_from_this<RoundDesk> {
 public:
  // Its texts live as long as the reply does.
  struct Outcome {
    Verdict verdict;
    std::string_view code;
    std::string_view wonIn;
  };

  // `neighbours` hears of this desk's wins in a series, without the delay of tracking.
  RoundDesk(Services& services, RoundStore& store, const RoundState& state, RedisObserver& neighbours);

  void LoadLists(StatusCallback done, int64_t first = 0);
  Rank RankOf(std::string_view account) const;

  // The verdict on a hopeless claim, which is counted, if memory knows it.
  std::optional<Verdict> Recall(std::string_view account);
  // A claim has two halves: `done` gives its reply to Settle(), which gives nothing if the round is gone.
  void Claim(Rank pool, std::string_view account, TimePoint deadline, ReplyCallback done);
  std::optional<Outcome> Settle(Rank pool, std::string_view account, Reply reply);
  void Deny(std::string_view account);

  // Sends the counts, and tells whether there were any.
  bool Report();
  void OnKeyChanged(std::string_view key);
  void OnForgotten();
  // Redis has lost the round.
  bool IsGone() const { return fIsGone; }

 private:
  struct TextHash {
    using is_transparent = void;
    size_t operator()(std::string_view text) const { return Hash(text); }
  };
  // How often each has happened. What was read before one must not be trusted after it.
  struct Changes {
    uint64_t ofState = 0;
    uint64_t ofWinners = 0;
    uint64_t losses = 0;
  };

  Batcher MakeBatcher(Rank pool);
  void Refresh();
  void Learn(const RoundState& state, const Changes& before);
  void EndRefresh(const Status& status);

  Services& fServices;
  RoundStore& fStore;
  const RoundName fRound;
  const RoundKeys fKeys;
  const int64_t fListItems;
  std::unordered_map<std::string, Rank, TextHash, std::equal_to<>> fListed;
  std::array<Batcher, kPools> fBatchers;
  RoundMemory fMemory;
  VisitCounter fCounter;

  Changes fChanges;
  int64_t fLogRead = 0;
  bool fHasSoldOut = false;  // for one of our claims, so that the winners are worth reading
  TimePoint fNextRefresh;
  bool fIsReporting = false;
  bool fIsGone = false;
};

}  // namespace easy
