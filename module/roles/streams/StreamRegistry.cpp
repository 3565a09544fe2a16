#include "module/roles/streams/StreamRegistry.h"

namespace easy {
namespace {

constexpr std::string_view kHolderField = "EasyDarwin";

Event EventOf(const Keys& keys, const RecordChange& change) {
  std::string_view name = keys.NameIn(change.key, Keys::kLive);
  return {.type = change.kind == RecordChange::kEnded ? Event::kStreamDown : Event::kStreamUp,
          .serial = TakeUntil(name, '/'),
          .channel = ParseInteger(name).value_or(0),
          .node = change.holder,
          .formerNode = change.formerHolder};
}

}  // namespace

StreamRegistry::StreamRegistry(Services& services, NodeTable& nodes, Placement& placement, EventLog& events)
    : fPlacement(placement),
      fLedger(services,
              {.holderField = kHolderField,
               .otherFields = Args::Of("Output", "Bitrate"),
               .ttl = services.settings.streamTtl,
               .isAlive = [&nodes](std::string_view node) { return nodes.FindMediaNode(node) != nullptr; },
               .onChange = [&services, &events](
                               const RecordChange& change) { events.Tell(EventOf(services.keys, change)); }}),
      fReader(services.router, Args::Of(kHolderField)),
      fWholeReader(services.router, Args::Of(kHolderField, "Output", "Bitrate")),
      fIndex(services),
      fCache(services, Keys::kLive) {}

// A reservation that cannot be told of the stream lapses by itself, so that is no failure of the call.
void StreamRegistry::Update(const Call& call, const Easy_StreamInfo_Params& stream, StatusCallback done) {
  const std::string_view node = View(stream.node);
  const std::string session =
      stream.publisher.size == 0 ? "" : std::string(node).append("/").append(View(stream.publisher));
  const auto finish = [this, &call, node, isLive = stream.live, viewers = stream.viewers,
                       done = std::move(done)](const Status& status, bool isNews) {
    fCache.Evict(call.KeyHash());
    if (isLive && status.Ok()) fIndex.NoteLive(call.Key(), node, viewers);
    if (!isLive && isNews) fIndex.NoteEnded(call.Key(), node);
    if (!isNews) return done(status);
    const ReplyCallback told = [done](const Result<Reply>&) { done({}); };
    if (isLive) return fPlacement.OnArrived(call.Key(), node, call.Deadline(), told);
    fPlacement.OnEnded(call.Key(), node, call.Deadline(), told);
  };
  if (!stream.live) {
    return fLedger.End(call, session, node, [finish](const Result<bool>& removed) {
      finish(removed.GetStatus(), removed.Ok() && *removed);
    });
  }
  fLedger.Put(call, {session, node, Args::Of(stream.viewers), std::to_string(stream.bitrate)},
              [finish](const Result<Ledger::Written>& written) {
                finish(written.GetStatus(), written.Ok() && written->isNews);
              });
}

StreamRegistry::Address StreamRegistry::Recall(std::string_view key, uint64_t keyHash) {
  const TimePoint now = Now();
  Address node = fCache.Find(key, keyHash, now).value_or(nullptr);
  if (node && !node->IsAlive(now)) node.reset();
  return node;
}

}  // namespace easy
