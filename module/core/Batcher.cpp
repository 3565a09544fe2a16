#include "module/core/Batcher.h"

#include <algorithm>

namespace easy {
namespace {

// A batch holds up every other client of Redis while it runs.
constexpr int64_t kMaxItems = 64;
constexpr size_t kMaxBytes = size_t{64} * 1024;
// A batch has the earliest of its deadlines, so that much of a call's time may be lost.
constexpr Milliseconds kDeadlineSpread{20};
constexpr Milliseconds kLongestHold{1};

Status Misfit() { return {Status::kOutcomeUnknown, "Redis gave a reply that does not fit the request"}; }

}  // namespace

Batcher::Batcher(Router& router, std::initializer_list<std::string_view> source, Preamble preamble,
                 bool repeatable)
    : fRouter(router),
      fScript(source),
      fPreamble(std::move(preamble)),
      fRepeatable(repeatable),
      fFlusher(router.Thread(), [this] { return Flush(); }) {}

Batcher::Input& Batcher::Join(std::string_view key, TimePoint deadline, ReplyCallback done) {
  const Slot slot = fRouter.SpansSlots() ? 0 : SlotOf(key);
  const auto [position, isNew] = fOpenAt.try_emplace(slot, fOpen.size());
  Batch& batch = (isNew ? fOpen.emplace_back(slot, Batch()) : fOpen[position->second]).second;
  if (!isNew && !HasRoom(batch, deadline)) Send(slot, std::exchange(batch, {}));
  batch.earliest = batch.items.empty() ? deadline : std::min(batch.earliest, deadline);
  batch.latest = std::max(batch.latest, deadline);
  batch.items.push_back(std::move(done));
  if (isNew || batch.items.size() == MostItems()) fFlusher.Wake();
  return batch.input;
}

size_t Batcher::MostItems() const { return std::min(kMaxItems, fRouter.Options().pool.pipelineDepth); }

bool Batcher::HasRoom(const Batch& batch, TimePoint deadline) const {
  return batch.items.size() < MostItems() && batch.input.args.Bytes().size() < kMaxBytes &&
         std::max(batch.latest, deadline) - std::min(batch.earliest, deadline) <= kDeadlineSpread;
}

// A script call costs Redis as much as several items do. Scattered keys of a Cluster gain nothing by waiting.
bool Batcher::ShouldHold() const {
  return fUnderWay >= MostItems() && fOpen.size() == 1 && fOpen[0].first == fLastSlot &&
         fOpen[0].second.items.size() < MostItems();
}

void Batcher::Send(Slot slot, Batch batch) {
  fUnderWay += batch.items.size();
  fLastSlot = slot;
  fHeldUntil = TimePoint::max();
  Input shared;
  if (fPreamble) fPreamble(shared);
  const Input& own = batch.input;
  auto request = std::make_unique<Request>(
      Request{.script = &fScript, .slot = slot, .deadline = batch.earliest, .repeatable = fRepeatable});
  request->needsReplica = fNeedsReplica;
  request->calls = batch.items.size();
  request->args.Reserve(16 + shared.keys.Bytes().size() + own.keys.Bytes().size() +
                        shared.args.Bytes().size() + own.args.Bytes().size());
  request->args.Add(static_cast<int64_t>(shared.keys.Count() + own.keys.Count()), shared.keys, own.keys,
                    shared.args, own.args);
  request->done = [this, items = std::move(batch.items)](const Result<Reply>& result) {
    fUnderWay -= items.size();
    if (!fOpen.empty()) fFlusher.Wake();
    Distribute(items, result);
  };
  fRouter.Send(std::move(request));
}

void Batcher::Distribute(const std::vector<ReplyCallback>& items, const Result<Reply>& result) {
  if (fListener) fListener(result);
  if (result.Ok() && result->IsText()) return DistributeLines(items, result->Text());
  for (size_t index = 0; index < items.size(); ++index) {
    if (!result.Ok() || !result->IsArray()) {
      items[index](result);
    } else if (result->Size() != items.size() * fWidth) {
      items[index](Misfit());
    } else if (fWidth > 1) {
      const redisReply slice = result->Slice(index * fWidth, fWidth);
      items[index](Reply(&slice));
    } else if (const Reply own = (*result)[index]; own.IsError()) {
      items[index](fRouter.Explain(own.Text()));
    } else {
      items[index](own);
    }
  }
}

void Batcher::DistributeLines(const std::vector<ReplyCallback>& items, std::string_view lines) {
  const bool fits = std::ranges::count(lines, '\n') + 1 == std::ssize(items);
  for (const ReplyCallback& item : items) {
    const redisReply line = Reply::MakeText(TakeUntil(lines, '\n'));
    item(fits ? Result<Reply>(Reply(&line)) : Misfit());
  }
}

TimePoint Batcher::Flush() {
  if (ShouldHold()) {
    const TimePoint now = Now();
    fHeldUntil = std::min(fHeldUntil, now + kLongestHold);
    if (now < fHeldUntil) return fHeldUntil;
  }
  for (auto& [slot, batch] : fOpen) {
    fOpenAt.erase(slot);
    Send(slot, std::move(batch));
  }
  fOpen.clear();
  return TimePoint::max();
}

}  // namespace easy
