#include "module/roles/viewing/Audience.h"

#include "EasyViews.h"
#include "LuaScripts.h"

namespace easy {
namespace {

constexpr Milliseconds kLapse{15'000};
constexpr Milliseconds kBetweenWords{5000};
constexpr Milliseconds kBetweenAppeals{500};
constexpr size_t kMaxPlaybacks = 1'000'000;
constexpr size_t kSweptAtOnce = 1024;
enum Verdict { kRefused, kKnown, kNew };

}  // namespace

Audience::Audience(Services& services)
    : fServices(services),
      fCap(services.settings.maxStreams),
      fCounter(
          services.router, {lua::clock, lua::count_views},
          [this](Batcher::Input& input) { input.args.Add((kLapse + kBetweenWords).count(), fCap.load()); }),
      fRecord(services),
      fRunner(services.thread, [this] { return Run(); }) {}

Audience::Seats Audience::Admit(const std::string& viewer, const Easy_CheckToken_Params& check) {
  const TimePoint now = Now();
  const int64_t cap = fCap;
  const std::string_view view = View(check.view);
  const OSMutexLocker locker(fMutex);
  if (view.empty() && !fViewers.contains(viewer)) return {};
  Playbacks& playbacks = fViewers[viewer];
  if (cap > 0) DropLapsed(playbacks, now);
  const auto seats = [&](bool isAdmitted) {
    const int64_t taken =
        cap == 0 ? std::ssize(playbacks)
                 : std::ranges::count(playbacks, false, [](auto& p) { return p.second.isRefused; });
    return Seats{isAdmitted, taken, cap > 0 && taken >= cap};
  };
  if (view.empty()) return seats(true);
  auto known = playbacks.find(view);
  std::string entry;
  if (known == playbacks.end()) {
    if (seats(true).areFull || fPlaybacks >= kMaxPlaybacks) return seats(false);
    known = playbacks.emplace(view, Playback()).first;
    ++fPlaybacks;
    entry = ViewRecord::Encode({WallMilliseconds(), Text(viewer), check.serial, check.channel, check.address,
                                check.protocol, check.node});
  }
  Playback& playback = known->second;
  playback.lapse = now + kLapse;
  if (now >= playback.nextWord) {
    playback.nextWord = now + kBetweenWords;
    fWords.push_back({viewer, std::string(view), true, std::move(entry)});
    fRunner.Wake();
  }
  return seats(!playback.isRefused);
}

void Audience::End(const std::string& viewer, std::string_view view) {
  const OSMutexLocker locker(fMutex);
  if (const auto found = fViewers.find(viewer); found != fViewers.end())
    fPlaybacks -= found->second.erase(std::string(view));
  fWords.push_back({viewer, std::string(view), false});
  fRunner.Wake();
}

void Audience::Tell(const Word& word) {
  const std::string key = fServices.keys.Watching(word.viewer);
  Batcher::Input& input = fCounter.Join(
      key, fServices.Deadline(), [this, word](const Result<Reply>& verdict) { OnCounted(word, verdict); });
  input.keys.Add(key);
  input.args.Add(word.view, word.isOn ? 1 : 0);
}

// Several nodes may see one playback, and the first to tell Redis records it. One that is refused was
// let in for a moment, and is recorded too.
void Audience::OnCounted(const Word& word, const Result<Reply>& verdict) {
  if (!word.entry.empty() && (!verdict.Ok() || verdict->Integer() != kKnown)) fRecord.Add(word.entry);
  if (!word.isOn) return;
  const OSMutexLocker locker(fMutex);
  const auto viewer = fViewers.find(word.viewer);
  if (viewer == fViewers.end()) return;
  const auto known = viewer->second.find(word.view);
  if (known == viewer->second.end()) return;
  Playback& playback = known->second;
  playback.isRefused = verdict.Ok() && verdict->Integer() == kRefused;
  if (playback.isRefused) playback.nextWord = Now() + kBetweenAppeals;
}

void Audience::DropLapsed(Playbacks& playbacks, TimePoint now) {
  fPlaybacks -=
      std::erase_if(playbacks, [now](const auto& playback) { return playback.second.lapse <= now; });
}

// A few at a time, as every check of a token waits meanwhile.
void Audience::SweepSome(TimePoint now) {
  auto viewer = fViewers.lower_bound(fNextSwept);
  for (size_t swept = 0; swept < kSweptAtOnce && viewer != fViewers.end(); ++swept) {
    DropLapsed(viewer->second, now);
    viewer = viewer->second.empty() ? fViewers.erase(viewer) : std::next(viewer);
  }
  fNextSwept = viewer != fViewers.end() ? viewer->first : "";
  fNextSweep = viewer != fViewers.end() ? now : now + kBetweenWords;
}

TimePoint Audience::Run() {
  const TimePoint now = Now();
  std::vector<Word> words;
  bool isEmpty = false;
  {
    const OSMutexLocker locker(fMutex);
    words.swap(fWords);
    if (now >= fNextSweep) SweepSome(now);
    isEmpty = fViewers.empty();
  }
  for (const Word& word : words) Tell(word);
  return isEmpty ? TimePoint::max() : fNextSweep;
}

}  // namespace easy
