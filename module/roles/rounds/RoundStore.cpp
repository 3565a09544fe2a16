#include "module/roles/rounds/RoundStore.h"

#include <fmt/core.h>

#include "LuaScripts.h"

namespace easy {
namespace {

// An item holds up to 64 wins or accounts.
constexpr int64_t kPageItems = 128;

Status NameRefusal(std::string_view name, std::string_view kind) {
  if (kind == "taken") return RoundStore::NameIsTaken(name);
  if (kind == "too_many") {
    return {Status::kTooLarge, fmt::format("there have been {} rounds, which is the limit for one key_prefix",
                                           RoundStore::kMaxRounds)};
  }
  return {Status::kTooLarge, fmt::format("{} rounds have not retired, which is the limit; one retires once "
                                         "it is archived and past redeem_until",
                                         RoundStore::kMaxLiveRounds)};
}

Status ChangeRefusal(std::string_view kind, int64_t number) {
  if (kind == "evicts") {
    return {Status::kNotSent,
            "Redis may evict any key, and so codes and wins; set its maxmemory-policy to noeviction"};
  }
  if (kind == "known")
    return {Status::kInvalid, fmt::format("codes[{}] is in the round already; none were imported", number)};
  if (kind == "too_many")
    return {Status::kInvalid, fmt::format("that pool lacks only {} codes; none were imported", number)};
  return {Status::kInvalid,
          "the round takes no more codes: it has all that CreateRound announced, or is closed"};
}

}  // namespace

RoundStore::RoundStore(Services& services)
    : fServices(services),
      fAll(services.keys.AllRounds()),
      fLive(services.keys.LiveRounds()),
      fNamer({lua::name_round}),
      fDrafter({lua::clock, lua::round_header, lua::draft_round}),
      fAdvancer({lua::clock, lua::round_header, lua::advance_round}),
      fImporter({lua::clock, lua::round_header, lua::import_codes}),
      fCounter({lua::clock, lua::round_header, lua::count_visits}) {}

Status RoundStore::NoSuchRound(std::string_view name) {
  return {Status::kNotFound, fmt::format("there is no round {}; ListRounds shows those there are", name)};
}

Status RoundStore::NameIsTaken(std::string_view name) {
  return {Status::kSuperseded,
          fmt::format("there has been a round {} already, and a name is never reused", name)};
}

void RoundStore::CheckName(std::string_view name, std::function<void(const Result<bool>&)> done) {
  Name(name, "", false, [done = std::move(done)](const Result<Reply>& replicas) {
    done(replicas.Ok() ? Result<bool>(replicas->Integer() > 0) : replicas.GetStatus());
  });
}

void RoundStore::AddName(const RoundName& round, bool needsReplica, StatusCallback done) {
  Name(round.name, round.Entry(), needsReplica,
       [done = std::move(done)](const Result<Reply>& added) { done(added.GetStatus()); });
}

void RoundStore::Name(std::string_view name, std::string_view entry, bool needsReplica, ReplyCallback done) {
  Eval(fNamer, SlotOf(fAll), Args::Of(fAll, fLive), Args::Of(name, entry, kMaxRounds, kMaxLiveRounds),
       needsReplica, [name = std::string(name), done = std::move(done)](const Result<Reply>& reply) {
         reply.Ok() && reply->IsText() ? done(NameRefusal(name, reply->Text())) : done(reply);
       });
}

// An entry is its name, a line break and more, and the vertical tab is the next byte after a line break.
void RoundStore::List(std::string_view after, int64_t limit, NamesCallback done) {
  ReadNames(fAll, fmt::format("({}\v", after), "+", limit, std::move(done));
}

void RoundStore::ListLive(NamesCallback done) { ReadNames(fLive, "-", "+", kMaxLiveRounds, std::move(done)); }

void RoundStore::DropFromLive(const RoundName& round, StatusCallback done) {
  fServices.router.Send(
      fLive, Args::Of("ZREM", fLive, round.Entry()), fServices.Deadline(),
      [done = std::move(done)](const Result<Reply>& dropped) { done(dropped.GetStatus()); });
}

void RoundStore::Find(std::string_view name, StateCallback done) {
  ReadNames(
      fAll, fmt::format("[{}\n", name), fmt::format("({}\v", name), 1,
      [this, name = std::string(name), done = std::move(done)](const Result<std::vector<RoundName>>& found) {
        if (!found.Ok()) return done(found.GetStatus());
        found->empty() ? done(NoSuchRound(name)) : Read(found->front(), done);
      });
}

void RoundStore::ReadNames(const std::string& key, std::string_view from, std::string_view to, int64_t limit,
                           NamesCallback done) {
  fServices.router.Send(key, Args::Of("ZRANGE", key, from, to, "BYLEX", "LIMIT", 0, limit),
                        fServices.Deadline(), [done = std::move(done)](const Result<Reply>& entries) {
                          if (!entries.Ok()) return done(entries.GetStatus());
                          std::vector<RoundName> names;
                          for (size_t index = 0; index < entries->Size(); ++index) {
                            names.push_back(RoundName::Parse((*entries)[index].Text()));
                          }
                          done(std::move(names));
                        });
}

void RoundStore::Draft(const RoundName& round, const Args& args, StateCallback done) {
  Change(fDrafter, round, args, false, std::move(done));
}

void RoundStore::Advance(const RoundName& round, const Args& args, bool needsReplica, StateCallback done) {
  Change(fAdvancer, round, args, needsReplica, std::move(done));
}

void RoundStore::Import(const RoundState& state, const Args& args, StateCallback done) {
  Change(fImporter, state.round, args, state.needsReplica, std::move(done));
}

void RoundStore::Count(const RoundName& round, const Args& args, StatusCallback done) {
  const RoundKeys keys(fServices.keys, round);
  Eval(fCounter, keys.slot, keys.All(), args, false,
       [done = std::move(done)](const Result<Reply>& counted) { done(counted.GetStatus()); });
}

void RoundStore::ReadWin(const RoundName& round, std::string_view account, ReplyCallback done) {
  const std::string winners = RoundKeys(fServices.keys, round).Winners();
  fServices.router.Send(winners, Args::Of("HGET", winners, account), fServices.Deadline(), std::move(done));
}

void RoundStore::ReadPage(std::string_view list, int64_t first, int64_t end, ReplyCallback done) {
  const int64_t count = std::min(end - first, kPageItems);
  fServices.router.Send(list, Args::Of("LRANGE", list, first, first + count - 1), fServices.Deadline(),
                        [count, done = std::move(done)](const Result<Reply>& page) {
                          if (!page.Ok() || std::cmp_equal(page->Size(), count)) return done(page);
                          done(Status(Status::kFailed, "Redis no longer has all of the round's data"));
                        });
}

void RoundStore::Change(const Script& script, const RoundName& round, const Args& args, bool needsReplica,
                        StateCallback done) {
  const RoundKeys keys(fServices.keys, round);
  Eval(script, keys.slot, keys.All(), args, needsReplica,
       [this, round, askedAt = Now(), done = std::move(done)](const Result<Reply>& reply) {
         if (!reply.Ok()) return done(reply.GetStatus());
         if (!reply->IsArray()) return done(NoSuchRound(round.name));
         if (reply->Size() == 2) return done(ChangeRefusal((*reply)[0].Text(), (*reply)[1].Integer()));
         if (reply->Field("stopped").Integer() == 1) {
           fServices.log(LogLevel::kWarning,
                         fmt::format("the round {} is closed for good, as its Redis has restarted or changed "
                                     "and may have lost wins; run Redis with appendonly yes",
                                     round.name));
         }
         done(RoundState(round, *reply, askedAt));
       });
}

void RoundStore::Eval(const Script& script, Slot slot, const Args& keys, const Args& args, bool needsReplica,
                      ReplyCallback done) {
  fServices.router.Send(
      std::make_unique<Request>(Request{.script = &script,
                                        .args = Args::Of(static_cast<int64_t>(keys.Count()), keys, args),
                                        .slot = slot,
                                        .deadline = fServices.Deadline(),
                                        .done = std::move(done),
                                        .needsReplica = needsReplica}));
}

}  // namespace easy
