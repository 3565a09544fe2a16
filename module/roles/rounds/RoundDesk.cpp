#include "module/roles/rounds/RoundDesk.h"

#include "LuaScripts.h"

namespace easy {
namespace {

constexpr Milliseconds kRefreshPause{50};
constexpr Milliseconds kUntrackedRefreshPause{1000};
// What claim_codes.lua gives in place of a code.
enum Miss { kSoldOut, kNotOpen, kGone };

}  // namespace

RoundDesk::RoundDesk(Services& services, RoundStore& store, const RoundState& state,
                     RedisObserver& neighbours)
    : fServices(services),
      fStore(store),
      fRound(state.round),
      fKeys(services.keys, fRound),
      fListItems(state.listItems),
      fBatchers{MakeBatcher(kOrdinary), MakeBatcher(kAllowed)} {
  for (Batcher& batcher : fBatchers) {
    if (state.needsReplica) batcher.NeedReplica();
    if (fRound.series.empty()) continue;
    batcher.OnEachBatch([this, &neighbours](const Result<Reply>& results) {
      bool mayHaveWon = !results.Ok() || results->IsText();
      for (size_t index = 0; !mayHaveWon && index < results->Size(); ++index)
        mayHaveWon = (*results)[index].IsText();
      if (mayHaveWon) neighbours.OnKeyChanged(fKeys.log);
    });
  }
}

Batcher RoundDesk::MakeBatcher(Rank pool) {
  const Batcher::Input shared{Args::Of(fKeys.header, fKeys.Pool(pool), fKeys.Winners(), fKeys.log),
                              Args::Of(fRound.id, pool + 1, fRound.series.empty() ? "" : '\n' + fRound.name)};
  return {
      fServices.router, {lua::clock, lua::claim_codes}, [shared](Batcher::Input& input) { input = shared; }};
}

// The lists never change, so a rank that is known here needs no check in Redis.
void RoundDesk::LoadLists(StatusCallback done, int64_t first) {
  if (first == fListItems) return done({});
  fStore.ReadPage(fKeys.Lists(), first, fListItems,
                  [this, self = shared_from_this(), first, done](const Result<Reply>& page) {
                    if (!page.Ok()) return done(page.GetStatus());
                    for (size_t index = 0; index < page->Size(); ++index) {
                      std::string_view accounts = (*page)[index].Text();
                      const Rank listed = TakeLine(accounts) == kRankNames[kAllowed] ? kAllowed : kDenied;
                      while (!accounts.empty()) {
                        Rank& rank = fListed[std::string(TakeLine(accounts))];
                        rank = std::max(rank, listed);
                      }
                    }
                    LoadLists(done, first + static_cast<int64_t>(page->Size()));
                  });
}

Rank RoundDesk::RankOf(std::string_view account) const {
  if (fListed.empty()) return kOrdinary;
  const auto found = fListed.find(account);
  return found != fListed.end() ? found->second : kOrdinary;
}

std::optional<Verdict> RoundDesk::Recall(std::string_view account) {
  const Rank rank = RankOf(account);
  const std::optional<Verdict> verdict = fMemory.Judge(rank, account, Now());
  if (verdict) fCounter.Count(rank, *verdict, account);
  return verdict;
}

void RoundDesk::Claim(Rank pool, std::string_view account, TimePoint deadline, ReplyCallback done) {
  fBatchers[pool].Join(fKeys.header, deadline, std::move(done)).args.Add(account);
}

std::optional<RoundDesk::Outcome> RoundDesk::Settle(Rank pool, std::string_view account, Reply reply) {
  Outcome outcome{Verdict::kWon, reply.Text()};
  if (reply.IsArray()) {
    std::string_view held = reply[0].Text();
    const std::string_view code = TakeLine(held);
    const std::string_view wonIn = TakeLine(held);
    outcome = {Verdict::kDuplicate, code, wonIn != fRound.name ? wonIn : ""};
  } else if (!reply.IsText() && reply.Integer() == kGone) {
    fIsGone = true;
    fMemory.Forget();
    return std::nullopt;
  } else if (!reply.IsText()) {
    outcome.verdict = reply.Integer() == kSoldOut ? Verdict::kSoldOut : Verdict::kNotOpen;
    fHasSoldOut = fHasSoldOut || outcome.verdict == Verdict::kSoldOut;
    Refresh();
  }
  fCounter.Count(pool, outcome.verdict, account);
  return outcome;
}

void RoundDesk::Deny(std::string_view account) {
  fCounter.Count(kDenied, Verdict::kDenied, account);
  Refresh();
}

bool RoundDesk::Report() {
  if (fIsReporting) return true;
  const std::optional<Args>& report = fCounter.Report();
  if (!report) return false;
  fIsReporting = true;
  fStore.Count(fRound, *report, [this, self = shared_from_this()](const Status& counted) {
    fIsReporting = false;
    if (!counted.Ok()) return;
    fCounter.Confirm();
    if (fCounter.HasBacklog()) Report();
  });
  return true;
}

void RoundDesk::OnKeyChanged(std::string_view key) {
  if (key == fKeys.header) {
    ++fChanges.ofState;
    fMemory.DoubtState();
  } else if (key == fKeys.log) {
    ++fChanges.ofWinners;
    fMemory.DoubtWinners();
  }
}

// A failover can take back wins that nobody was told of, and so refill a pool.
void RoundDesk::OnForgotten() {
  ++fChanges.losses;
  fLogRead = 0;
  fMemory.Forget();
}

// Runs when a hopeless claim has got past memory.
void RoundDesk::Refresh() {
  if (Now() < fNextRefresh) return;
  fNextRefresh = TimePoint::max();
  fStore.Read(fRound, [this, self = shared_from_this(), before = fChanges](const Result<RoundState>& state) {
    state.Ok() ? Learn(*state, before) : EndRefresh(state.GetStatus());
  });
}

void RoundDesk::Learn(const RoundState& state, const Changes& before) {
  if (before.losses != fChanges.losses || before.ofState != fChanges.ofState ||
      !fServices.router.IsTracking()) {
    return EndRefresh({});
  }
  const bool wantsWinners =
      state.stage == RoundState::kClosed || (fHasSoldOut && state.stage < RoundState::kClosed);
  if (!wantsWinners || fLogRead >= state.logSize) {
    fMemory.Trust(state, wantsWinners && before.ofWinners == fChanges.ofWinners);
    return EndRefresh({});
  }
  fStore.ReadPage(fKeys.log, fLogRead, state.logSize,
                  [this, self = shared_from_this(), state, before](const Result<Reply>& page) {
                    if (!page.Ok() || before.losses != fChanges.losses) return EndRefresh(page.GetStatus());
                    for (size_t index = 0; index < page->Size(); ++index, ++fLogRead)
                      fMemory.AddWinners(WinEntry((*page)[index].Text()));
                    Learn(state, before);
                  });
}

void RoundDesk::EndRefresh(const Status& status) {
  fIsGone = fIsGone || status.GetCode() == Status::kNotFound;
  fNextRefresh = Now() + (fServices.router.IsTracking() ? kRefreshPause : kUntrackedRefreshPause);
}

}  // namespace easy
