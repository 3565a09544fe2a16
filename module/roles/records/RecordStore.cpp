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
RecordStore::RecordStore(Services& services, std::string_view holderField, const Args& otherFields)
    : fKeys(services.keys),
      fWriter(services.identity.writer),
      fWrites(services.router, {lua::claim, lua::write_records},
              Batcher::Always(Args::Of(fKeys.NoticeChannel(""), holderField,
                                       static_cast<int64_t>(otherFields.Count()), otherFields))),
      fRenewals(services.router, {lua::renew_records}, Batcher::Always(Args::Of(holderField))),
      fEndings(services.router, {lua::claim, lua::end_records},
               Batcher::Always(Args::Of(fKeys.NoticeChannel(""), holderField)), /*repeatable=*/false),
      fLapses(services.router, {lua::claim, lua::lapse_records},
              Batcher::Always(Args::Of(fKeys.NoticeChannel(""), holderField))) {}

void RecordStore::Write(std::string_view key, const Claim& claim, Mode mode, const Terms& terms,
                        std::string_view last, TimePoint expiry, TimePoint deadline, ReplyCallback done) {
  const char letter = static_cast<char>(mode);
  Batcher::Input& input = fWrites.Join(key, deadline, std::move(done));
  input.keys.Add(key, fKeys.Tombstone(key));
  fTerms.Clear();
  fTerms.Add(std::string_view(&letter, 1), MillisecondsUntil(expiry), terms.holder, terms.values);
  input.AddIfChanged(fTerms);
  input.args.Add(claim.Format(fWriter), last);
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

void RecordStore::End(std::string_view key, const Claim& claim, std::string_view holder,
                      TimePoint tombstoneExpiry, TimePoint deadline, ReplyCallback done) {
  Batcher::Input& input = fEndings.Join(key, deadline, std::move(done));
  input.keys.Add(key, fKeys.Tombstone(key));
  input.args.Add(claim.Format(fWriter), holder, MillisecondsUntil(tombstoneExpiry));
}

void RecordStore::Lapse(std::string_view key, std::string_view writer, std::string_view holder,
                        Milliseconds memory, TimePoint deadline, ReplyCallback done) {
  Batcher::Input& input = fLapses.Join(key, deadline, std::move(done));
  input.keys.Add(key, fKeys.Tombstone(key));
  const Claim mark{.session = Hash(writer, Hash(fWriter)) | 1};
  input.args.Add(mark.Format(fWriter), writer, holder, memory.count());
}

}  // namespace easy
