#include "module/roles/nodes/Drains.h"

#include "LuaScripts.h"
#include "module/roles/Packing.h"

namespace easy {
namespace {

constexpr Milliseconds kLife = std::chrono::days(30);
constexpr size_t kMaxFileBytes = size_t{16} * 1024 * 1024;

// A drain lasts until it is lifted. Word that it was lifted is needed only until every node has heard it.
bool IsOutdated(int64_t score) {
  return score % 2 == 0 && score / 2 < WallMicroseconds() / 1000 - kLife.count();
}

}  // namespace

Drains::Drains(Services& services)
    : fServices(services),
      fScript({lua::merge_drains}),
      fPath(services.identity.stateDir.empty() ? "" : services.identity.stateDir + "/drains") {
  if (!fPath.empty()) Load();
}

bool Drains::IsDraining(std::string_view node) const {
  const auto found = fScores.find(node);
  return found != fScores.end() && found->second % 2 == 1;
}

void Drains::Set(std::string_view node, bool isDraining) {
  int64_t& score = fScores[std::string(node)];
  score = 2 * std::max(WallMicroseconds() / 1000, score / 2 + 1) + (isDraining ? 1 : 0);
  Save();
}

void Drains::Merge(TimePoint deadline, StatusCallback done) { Exchange({}, deadline, std::move(done)); }

void Drains::Exchange(const Scores& newer, TimePoint deadline, StatusCallback done) {
  const std::string key = fServices.keys.Drains();
  auto request = std::make_unique<Request>(Request{.script = &fScript,
                                                   .args = Args::Of(1, key, kLife.count()),
                                                   .slot = SlotOf(key),
                                                   .deadline = deadline});
  for (const auto& [node, score] : newer) request->args.Add(score, node);
  request->done = [this, deadline, hasGiven = !newer.empty(),
                   done = std::move(done)](const Result<Reply>& all) {
    if (!all.Ok()) return done(all.GetStatus());
    std::erase_if(fScores, [](const auto& entry) { return IsOutdated(entry.second); });
    Scores lacking = fScores;
    bool hasLearnt = false;
    for (size_t index = 0; index + 1 < all->Size(); index += 2) {
      const std::string node((*all)[index].Text());
      const int64_t theirs = (*all)[index + 1].Integer();
      if (IsOutdated(theirs) && !fScores.contains(node)) continue;
      int64_t& ours = fScores[node];
      if (theirs >= ours) lacking.erase(node);
      hasLearnt = hasLearnt || theirs > ours;
      ours = std::max(ours, theirs);
    }
    if (hasLearnt) Save();
    if (lacking.empty() || hasGiven) return done({});
    Exchange(lacking, deadline, done);
  };
  fServices.router.Send(std::move(request));
}

void Drains::Load() {
  const Result<std::string> packed = ReadFile(fPath, kMaxFileBytes);
  if (!packed.Ok()) {
    if (packed.GetStatus().GetCode() != Status::kNotFound)
      fServices.log(LogLevel::kWarning, packed.GetStatus().Message());
    return;
  }
  for (Unpacker unpacker(*packed); !unpacker.AtEnd();) {
    const std::string node(unpacker.Text());
    if (const int64_t score = unpacker.Integer(); score > 0) fScores[node] = score;
  }
}

void Drains::Save() {
  if (fPath.empty()) return;
  std::string packed;
  for (const auto& [node, score] : fScores) {
    Pack(packed, node);
    Pack(packed, score);
  }
  if (!fFileThread) {
    fFileThread = std::make_unique<EventThread>();
    fFileThread->Start("easy-files");
  }
  fFileThread->Post([this, packed = std::move(packed)] {
    const Status written = WriteFileAtomically(fPath, packed);
    if (!written.Ok())
      fServices.log(LogLevel::kWarning, "drains are kept in Redis alone: " + written.Message());
  });
}

}  // namespace easy
