#include "module/roles/records/Switches.h"

#include "LuaScripts.h"
#include "module/roles/Packing.h"

namespace easy {
namespace {

constexpr Milliseconds kRecent{5000};
constexpr size_t kMaxFileBytes = size_t{32} * 1024 * 1024;
constexpr size_t kMostSentAtOnce = 2000;

int64_t ScoreAt(Milliseconds ago) { return 2 * (WallMilliseconds() - ago.count()); }

}  // namespace

Switches::Switches(Services& services, std::string key, std::string_view file, Memory memory)
    : fServices(services),
      fScript({lua::merge_switches}),
      fKey(std::move(key)),
      fPath(services.identity.stateDir.empty() ? "" : services.identity.stateDir + "/" + std::string(file)),
      fMemory(memory) {
  if (!fPath.empty()) Load();
}

bool Switches::IsOn(std::string_view name) const {
  const OSMutexLocker locker(fMutex);
  const auto found = fScores.find(name);
  return found != fScores.end() && found->second % 2 == 1;
}

void Switches::Set(std::string_view name, bool isOn) {
  {
    const OSMutexLocker locker(fMutex);
    int64_t& score = fScores[std::string(name)];
    score = std::max(ScoreAt({}), 2 * (score / 2 + 1)) + (isOn ? 1 : 0);
    fUnsent[std::string(name)] = score;
  }
  Save();
}

Status Switches::AfterSet(const Status& merged) {
  if (merged.Ok()) return merged;
  return {Status::kOutcomeUnknown,
          "it holds on this node, and will on the others once Redis has it: " + merged.Message()};
}

void Switches::Merge(TimePoint deadline, StatusCallback done) {
  Exchange(0, deadline, [this, deadline, done = std::move(done)](const Result<Reply>& reply) {
    if (!reply.Ok()) return done(reply.GetStatus());
    {
      const OSMutexLocker locker(fMutex);
      std::erase_if(fScores, [least = LeastKept()](const auto& word) { return word.second < least; });
    }
    fUnsent = fScores;
    const Reply theirs = (*reply)[1];
    for (size_t index = 0; index + 1 < theirs.Size(); index += 2) {
      const auto ours = fUnsent.find(theirs[index].Text());
      if (ours != fUnsent.end() && theirs[index + 1].Integer() >= ours->second) fUnsent.erase(ours);
    }
    if (fUnsent.empty()) return done({});
    Exchange(ScoreAt({}), deadline, [done](const Result<Reply>& given) { done(given.GetStatus()); });
  });
}

void Switches::MergeRecent(TimePoint deadline, StatusCallback done) {
  Exchange(ScoreAt(kRecent), deadline, [this, deadline, done = std::move(done)](const Result<Reply>& reply) {
    if (!reply.Ok() || (*reply)[0].Integer() == std::ssize(fScores)) return done(reply.GetStatus());
    Merge(deadline, done);
  });
}

// Sends all that is unsent, a part at a time, and asks for `leastWanted` with the last.
void Switches::Exchange(int64_t leastWanted, TimePoint deadline, ReplyCallback done) {
  Scores part;
  while (!fUnsent.empty() && part.size() < kMostSentAtOnce) part.insert(fUnsent.extract(fUnsent.begin()));
  const bool isLast = fUnsent.empty();
  Args args = Args::Of(1, fKey, kLife.count(), LeastKept(), isLast ? leastWanted : ScoreAt({}));
  for (const auto& [name, score] : part) args.Add(score, name);
  auto onMerged = [=, this, part = std::move(part), done = std::move(done)](const Result<Reply>& reply) {
    if (reply.Ok()) {
      Learn((*reply)[1]);
    } else {
      fUnsent.insert(part.begin(), part.end());
    }
    if (isLast || !reply.Ok()) return done(reply);
    Exchange(leastWanted, deadline, done);
  };
  fServices.router.Send(fScript, fKey, std::move(args), deadline, std::move(onMerged));
}

void Switches::Learn(Reply scores) {
  bool hasLearnt = false;
  for (size_t index = 0; index + 1 < scores.Size(); index += 2) {
    const int64_t theirs = scores[index + 1].Integer();
    const OSMutexLocker locker(fMutex);
    int64_t& ours = fScores[std::string(scores[index].Text())];
    hasLearnt = hasLearnt || theirs > ours;
    ours = std::max(ours, theirs);
  }
  if (hasLearnt) Save();
}

int64_t Switches::LeastKept() const { return fMemory == kLasting ? 0 : ScoreAt(kLife); }

void Switches::Load() {
  const Result<std::string> packed = ReadFile(fPath, kMaxFileBytes);
  if (!packed.Ok()) {
    if (packed.GetStatus().GetCode() != Status::kNotFound)
      fServices.log(LogLevel::kWarning, packed.GetStatus().Message());
    return;
  }
  for (Unpacker unpacker(*packed); !unpacker.AtEnd();) {
    const std::string name(unpacker.Text());
    if (const int64_t score = unpacker.Integer(); score > LeastKept()) fScores[name] = score;
  }
}

// Changes that come while the file is being written share the next writing.
void Switches::Save() {
  if (fPath.empty() || fIsSaveDue.exchange(true)) return;
  if (!fFileThread) {
    fFileThread = std::make_unique<EventThread>();
    fFileThread->Start("easy-files");
  }
  fFileThread->Post([this] {
    fIsSaveDue = false;
    std::string packed;
    {
      const OSMutexLocker locker(fMutex);
      for (const auto& [name, score] : fScores) {
        Pack(packed, name);
        Pack(packed, score);
      }
    }
    const Status written = WriteFileAtomically(fPath, packed);
    if (!written.Ok())
      fServices.log(LogLevel::kWarning, fKey + " is kept in Redis alone: " + written.Message());
  });
}

}  // namespace easy
