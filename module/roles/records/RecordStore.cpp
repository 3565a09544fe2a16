#include "module/roles/records/RecordStore.h"

#include "LuaScripts.h"
#include "os/Hash.h"

namespace easy {

RecordStore::Verdict::Verdict(Reply reply)
    : kind(reply.IsText() ? kReplaced : static_cast<Kind>((reply.IsArray() ? reply[0] : reply).Integer())),
      stored(Claim::Parse((reply.IsArray() ? reply[1] : reply).Text())),
      holder(reply[2].Text()) {}

RecordStore::Parting::Parting(Reply reply)
    : kind(static_cast<Kind>((reply.IsArray() ? reply[0] : reply).Integer())), detail(reply[1].Text()) {}

// An ending is not resent: the second would find nothing, and say that nothing was removed.
RecordStore::RecordStore(Services& services, std::string_view holderField, const Args& otherFields,
                         const RecordIndex* index)
    : fKeys(services.keys),
      fWriter(services.identity.writer),
      fWriteHead(Args::Of(fKeys.NoticeChannel(""), holderField, static_cast<int64_t>(otherFields.Count()),
                          otherFields)),
      fWrites(services.router, {lua::create_records, lua::claim, lua::write_records},
              Batcher::Always(fWriteHead)),
      fIndexedWrites(services.router,
                     {lua::list_records, lua::create_records, lua::claim, lua::write_records},
                     [this, index](Batcher::Input& input) {
                       index->Introduce(input);
                       input.args.Add(fWriteHead);
                     }),
      fRenewals(services.router, {lua::renew_records}, Batcher::Always(Args::Of(holderField))),
      fEndings(services.router, {lua::claim, lua::end_records},
               Batcher::Always(Args::Of(fKeys.NoticeChannel(""), holderField)), /*repeatable=*/false),
      fLapses(services.router, {lua::claim, lua::lapse_records},
              Batcher::Always(Args::Of(fKeys.NoticeChannel(""), holderField))) {}

void RecordStore::Write(const Draft& draft, TimePoint deadline, ReplyCallback done) {
  const char letter = static_cast<char>(draft.mode);
  Batcher::Input& input =
      (draft.joinsIndex ? fIndexedWrites : fWrites).Join(draft.key, deadline, std::move(done));
  input.keys.Add(draft.key, fKeys.Tombstone(draft.key));
  fTerms.Clear();
  fTerms.Add(std::string_view(&letter, 1), MillisecondsUntil(draft.expiry), draft.terms.holder,
             draft.terms.values);
  input.AddIfChanged(fTerms);
  input.args.Add(draft.claim.Format(fWriter), draft.last);
}

void RecordStore::Renew(std::string_view key, const Claim& claim, std::string_view holder, TimePoint expiry,
                        TimePoint deadline, ReplyCallback done) {
  Batcher::Input& input = fRenewals.Join(key, deadline, std::move(done));
  input.keys.Add(key);
  fTerms.Clear();
  fTerms.Add("", holder);
  input.AddIfChanged(fTerms);
  input.args.Add(claim.Format(fWriter), MillisecondsUntil(expiry));
}

void RecordStore::End(std::string_view key, const Farewell& farewell, TimePoint deadline,
                      ReplyCallback done) {
  Batcher::Input& input = fEndings.Join(key, deadline, std::move(done));
  input.keys.Add(key, fKeys.Tombstone(key));
  input.args.Add(farewell.claim.Format(fWriter), farewell.holder, MillisecondsUntil(farewell.expiry));
}

void RecordStore::Lapse(std::string_view key, std::string_view writer, std::string_view holder,
                        Milliseconds memory, TimePoint deadline, ReplyCallback done) {
  Batcher::Input& input = fLapses.Join(key, deadline, std::move(done));
  input.keys.Add(key, fKeys.Tombstone(key));
  const Claim mark{.session = Hash(writer, Hash(fWriter)) | 1};
  input.args.Add(mark.Format(fWriter), writer, holder, memory.count());
}

}  // namespace easy
