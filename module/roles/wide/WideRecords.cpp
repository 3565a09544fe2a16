#include "module/roles/wide/WideRecords.h"

#include <fmt/core.h>

#include "LuaScripts.h"
#include "module/core/Gather.h"
#include "module/roles/wide/WideFormat.h"

namespace easy {
namespace {

constexpr Milliseconds kDefaultTtl = std::chrono::days(30);
// A record that expires later than this by our clock will outlive its time in memory by Redis's too.
constexpr Milliseconds kClockDoubt = std::chrono::hours(1);
// One MGET holds up every other client of Redis while it runs.
constexpr size_t kReadsAtOnce = 128;

enum Refused : int64_t { kOtherVersion = -1, kTooLarge = -2, kUnknownFormat = -3 };

Result<int64_t> VersionFrom(const Result<Reply>& reply) {
  if (!reply.Ok()) return reply.GetStatus();
  switch (reply->Integer()) {
    case kOtherVersion:
      return Status(Status::kSuperseded, "the record's version is not if_version; read it again");
    case kTooLarge:
      return Status(Status::kTooLarge, fmt::format("the record would have more than {} fields or {} bytes",
                                                   kMaxWideFields, kMaxWideBytes));
    case kUnknownFormat:
      return Status(Status::kFailed, "the record is in a format that this version does not know");
    default:
      return reply->Integer();
  }
}

}  // namespace

WideRecords::WideRecords(Services& services)
    : fServices(services),
      fWriter(services.router, {lua::clock, lua::write_wide_records},
              Batcher::Always(Args::Of(kMaxWideFields, kMaxWideBytes, kDefaultTtl.count())),
              /*repeatable=*/false),
      fCache(services, Keys::kWide) {}

// With no script, which would have Redis copy and hash every value.
void WideRecords::Read(std::vector<std::string> keys, TimePoint deadline,
                       std::function<void(Result<Found>)> done) {
  const auto found = std::make_shared<Found>(Found{std::vector<Value>(keys.size())});
  const TimePoint now = Now();
  std::vector<std::vector<Miss>> requests;
  tsl::robin_map<Slot, size_t> openAt;
  for (size_t index = 0; index < keys.size(); ++index) {
    const uint64_t hash = Hash(keys[index]);
    if (std::optional<Value> known = fCache.Find(keys[index], hash, now)) {
      found->values[index] = std::move(*known);
      continue;
    }
    found->isFromMemory = false;
    const Slot slot = fServices.router.SpansSlots() ? 0 : SlotOf(keys[index]);
    if (!openAt.contains(slot) || requests[openAt[slot]].size() == kReadsAtOnce) {
      openAt[slot] = requests.size();
      requests.emplace_back();
    }
    requests[openAt[slot]].push_back({index, std::move(keys[index]), hash, fCache.TicketFor(hash)});
  }

  const Gather reads(requests.size(), [found, done = std::move(done)](const Status& status) {
    done(status.Ok() ? Result<Found>(std::move(*found)) : status);
  });
  for (std::vector<Miss>& misses : requests) {
    Args command = Args::Of("MGET");
    for (const Miss& miss : misses) command.Add(miss.key);
    const std::string first = misses.front().key;
    fServices.router.Send(first, std::move(command), deadline,
                          [this, found, reads, misses = std::move(misses)](const Result<Reply>& reply) {
                            for (size_t at = 0; reply.Ok() && at < misses.size(); ++at) {
                              found->values[misses[at].index] = Learn(misses[at], (*reply)[at].Text());
                            }
                            reads.Arrive(reply.GetStatus());
                          });
  }
}

// Only for a record near its end is Redis asked how long it has left.
WideRecords::Value WideRecords::Learn(const Miss& miss, std::string_view stored) {
  const std::optional<WideHeader> header = WideHeader::Of(stored);
  const Value value = header ? std::make_shared<std::string>(stored) : nullptr;
  if (!header || header->ttl > kClockDoubt + Milliseconds(WallMilliseconds() - header->version / 1000)) {
    fCache.Store(miss.key, miss.hash, miss.ticket, value, TimePoint::max(), stored.size());
  } else if (fServices.router.IsTracking() && fServices.settings.cacheMegabytes > 0) {
    const TimePoint askedAt = Now();
    fServices.router.Send(miss.key, Args::Of("PTTL", miss.key), askedAt + fServices.settings.redis.timeout,
                          [this, miss, value, askedAt](const Result<Reply>& left) {
                            if (!left.Ok()) return;
                            const Milliseconds life = std::min(Milliseconds(left->Integer()), kClockDoubt);
                            fCache.Store(miss.key, miss.hash, miss.ticket, value, askedAt + life,
                                         value->size());
                          });
  }
  return value;
}

void WideRecords::Write(const Call& call, const Easy_WriteRecord_Params& record, bool keepsOtherFields,
                        std::function<void(Result<int64_t>)> done) {
  const Result<WideChanges> changes =
      WideChanges::Encode(record.fields, keepsOtherFields ? record.remove : Easy_List{});
  if (!changes.Ok()) return done(changes.GetStatus());
  Batcher::Input& input = fWriter.Join(
      call.Key(), call.Deadline(), [this, hash = call.KeyHash(), done = std::move(done)](const auto& reply) {
        fCache.Evict(hash);
        done(VersionFrom(reply));
      });
  input.keys.Add(call.Key());
  input.args.Add(keepsOtherFields ? 1 : 0, record.if_version, record.ttl_ms, changes->fields,
                 changes->removed);
}

// Sent twice, it could remove what another node has written in between.
void WideRecords::Delete(const Call& call, ReplyCallback done) {
  fServices.router.Send(std::make_unique<Request>(
      Request{.args = Args::Of("DEL", call.Key()),
              .slot = SlotOf(call.Key()),
              .deadline = call.Deadline(),
              .repeatable = false,
              .done = [this, hash = call.KeyHash(), done = std::move(done)](const Result<Reply>& reply) {
                fCache.Evict(hash);
                done(reply);
              }}));
}

}  // namespace easy
