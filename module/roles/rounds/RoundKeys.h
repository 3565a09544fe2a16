#pragma once

#include <string>

#include "module/redis/Args.h"
#include "module/roles/Keys.h"
#include "os/Text.h"

namespace easy {

// The first two have a pool each.
enum Rank : uint8_t { kOrdinary, kAllowed, kDenied };
constexpr size_t kPools = 2;
constexpr std::string_view kRankNames[] = {"ordinary", "allowed", "denied"};
constexpr size_t kRanks = std::size(kRankNames);

// Takes the first line off `text`. What rounds store is joined by line breaks, which no name or code has.
inline std::string_view TakeLine(std::string_view& text) { return TakeUntil(text, '\n'); }

// A round, as the directory lists it.
struct RoundName {
  static RoundName Parse(std::string_view entry) {
    return {std::string(TakeLine(entry)), std::string(TakeLine(entry)), std::string(TakeLine(entry))};
  }
  std::string Entry() const { return name + '\n' + id + '\n' + series; }

  std::string name;
  std::string id;  // random, and part of its keys: it is built under that before it has its name
  std::string series;
};

// The keys of one round. All are in one slot, with those of its series.
class RoundKeys {
 public:
  RoundKeys(const Keys& keys, const RoundName& round) {
    const bool isSeries = !round.series.empty();
    slot = SlotOf(isSeries ? round.series : round.name);
    const std::string tag(TagOf(slot));
    header = keys.Of(Keys::kRound, tag + round.id);
    fOwn = keys.Of(Keys::kRoundData, tag + round.id + '/');
    fShared = isSeries ? keys.Of(Keys::kRoundData, tag + "Series/" + round.series + '/') : fOwn;
    // Tracked in a series, where another round can add winners after this one has sold out.
    log = isSeries ? keys.Of(Keys::kRound, tag + "Series/" + round.series + "/log") : fOwn + "log";
  }

  std::string Pool(Rank rank) const { return fOwn + (rank == kOrdinary ? "pool1" : "pool2"); }
  std::string Lists() const { return fOwn + "lists"; }
  std::string Winners() const { return fShared + "winners"; }

  // In the order of round_header.lua.
  Args All() const {
    Args all = Args::Of(header, Pool(kOrdinary), Pool(kAllowed), Lists());
    for (const char* part :
         {"known", "counts", "losers1", "losers2", "losers3", "sketch1", "sketch2", "sketch3"}) {
      all.AddJoined({fOwn, part});
    }
    all.Add(Winners(), log, fShared + "members");
    return all;
  }

  Slot slot;
  std::string header;
  std::string log;

 private:
  std::string fOwn;
  std::string fShared;
};

}  // namespace easy
