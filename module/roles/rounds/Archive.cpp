#include "module/roles/rounds/Archive.h"

#include <fmt/core.h>

namespace easy {
namespace {

std::string PathOf(const Services& services) {
  const Settings::Rounds& settings = services.settings.rounds;
  if (!settings.archive) return "";
  if (!settings.archiveFile.empty() || services.identity.stateDir.empty()) return settings.archiveFile;
  return services.identity.stateDir + "/rounds.sqlite";
}

}  // namespace

// The two threads take turns with it.
struct Archive::Copy {
  RoundState state;
  StatusCallback done;
  bool isHere = false;
  int64_t nextEntry = 0;
  int64_t winners = 0;
};

Archive::Archive(Services& services, RoundStore& store)
    : fServices(services), fStore(store), fPath(PathOf(services)) {}

void Archive::Use(std::function<void(ArchiveFile&)> work, StatusCallback done) {
  const auto finish = [this, done = std::move(done)](const Status& status) {
    fServices.thread.Post([this, done, status] {
      done(fIsClosed ? Status(Status::kNotSent, "the module is shutting down") : status);
    });
  };
  if (fIsClosed || !Exists()) {
    return finish(
        {Status::kNotFound, "this node has no archive; ask one that has, or set rounds.archive_file"});
  }
  if (!fThread) {
    fThread = std::make_unique<EventThread>();
    fThread->Start("easy-archive");
  }
  fThread->Post([this, work = std::move(work), finish] { finish(Work(work)); });
}

// After a failure the file is opened afresh, as an operator may have replaced it.
Status Archive::Work(const std::function<void(ArchiveFile&)>& work) {
  try {
    if (!fFile) fFile.emplace(fPath);
    work(*fFile);
    return {};
  } catch (const std::exception& failure) {
    fFile.reset();
    return {Status::kFailed, fmt::format("the archive {}: {}", fPath, failure.what())};
  }
}

void Archive::Take(const RoundState& state, StatusCallback done) {
  const auto copy = std::make_shared<Copy>(Copy{state, std::move(done)});
  Use([copy](ArchiveFile& file) { copy->isHere = file.Has(copy->state.round); },
      [this, copy](const Status& asked) {
        if (!asked.Ok()) return copy->done(asked);
        copy->isHere ? Mark(copy) : Confirm(copy);
      });
}

// Until a replica has the close, a failover could undo it, and the last wins with it.
void Archive::Confirm(const CopyPointer& copy) {
  fStore.Advance(copy->state.round, Args::Of("write"), copy->state.needsReplica,
                 [this, copy](const Result<RoundState>& state) {
                   if (!state.Ok()) return copy->done(state.GetStatus());
                   if (!state->IsFinal())
                     return copy->done({Status::kNotSent, "Redis no longer has it as closed"});
                   copy->state = *state;
                   copy->nextEntry = state->logFrom;
                   CopyPage(copy);
                 });
}

void Archive::CopyPage(const CopyPointer& copy) {
  if (copy->nextEntry >= copy->state.logTo) {
    return Use(
        [copy](ArchiveFile& file) { file.Commit(copy->state, copy->winners); },
        [this, copy](const Status& committed) { committed.Ok() ? Mark(copy) : copy->done(committed); });
  }
  const RoundKeys keys(fServices.keys, copy->state.round);
  fStore.ReadPage(keys.log, copy->nextEntry, copy->state.logTo, [this, copy](const Result<Reply>& page) {
    if (!page.Ok()) return copy->done(page.GetStatus());
    std::vector<std::string> entries;
    for (size_t index = 0; index < page->Size(); ++index) entries.emplace_back((*page)[index].Text());
    copy->nextEntry += std::ssize(entries);
    Use(
        [copy, entries = std::move(entries)](ArchiveFile& file) {
          copy->winners = file.AddWinners(copy->state.round, entries, copy->winners);
        },
        [this, copy](const Status& added) { added.Ok() ? CopyPage(copy) : copy->done(added); });
  });
}

void Archive::Mark(const CopyPointer& copy) {
  if (copy->state.archivedAt > 0) return copy->done({});
  fStore.Advance(copy->state.round, Args::Of("archived"), false,
                 [copy](const Result<RoundState>& state) { copy->done(state.GetStatus()); });
}

void Archive::Close() {
  fIsClosed = true;
  fThread.reset();
  fFile.reset();
}

}  // namespace easy
