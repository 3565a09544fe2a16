#pragma once

#include "module/core/Gather.h"
#include "module/roles/Services.h"
#include "module/roles/rounds/RoundState.h"

namespace easy {

// The rounds in Redis: their directory, and the scripts that build and advance each. Every request has
// the timeout to itself, and is safe to repeat. Event thread only.
class RoundStore {
 public:
  static constexpr int64_t kMaxRounds = 100'000;
  static constexpr int64_t kMaxLiveRounds = 10'000;

  // A round that is not there is kNotFound.
  using StateCallback = std::function<void(const Result<RoundState>&)>;
  using NamesCallback = std::function<void(const Result<std::vector<RoundName>>&)>;

  explicit RoundStore(Services& services);

  static Status NoSuchRound(std::string_view name);
  static Status NameIsTaken(std::string_view name);

  // The directory. CheckName() tells whether it would take the name, and has a replica.
  void CheckName(std::string_view name, std::function<void(const Result<bool>&)> done);
  void AddName(const RoundName& round, bool needsReplica, StatusCallback done);
  void List(std::string_view after, int64_t limit, NamesCallback done);
  void ListLive(NamesCallback done);
  void DropFromLive(const RoundName& round, StatusCallback done);

  void Find(std::string_view name, StateCallback done);
  void Read(const RoundName& round, StateCallback done) {
    Advance(round, Args::Of("read"), false, std::move(done));
  }
  // Each of these runs the script of its name, which says what `args` are.
  void Draft(const RoundName& round, const Args& args, StateCallback done);
  void Advance(const RoundName& round, const Args& args, bool needsReplica, StateCallback done);
  void Import(const RoundState& state, const Args& args, StateCallback done);
  void Count(const RoundName& round, const Args& args, StatusCallback done);

  // What the account has won, as claim_codes.lua stores it.
  void ReadWin(const RoundName& round, std::string_view account, ReplyCallback done);
  // Reads a few items of a list, which must be there: from `first`, and before `end`.
  void ReadPage(std::string_view list, int64_t first, int64_t end, ReplyCallback done);

 private:
  void Eval(const Script& script, Slot slot, const Args& keys, const Args& args, bool needsReplica,
            ReplyCallback done);
  void Change(const Script& script, const RoundName& round, const Args& args, bool needsReplica,
              StateCallback done);
  void Name(std::string_view name, std::string_view entry, bool needsReplica, ReplyCallback done);
  void ReadNames(const std::string& key, std::string_view from, std::string_view to, int64_t limit,
                 NamesCallback done);

  Services& fServices;
  const std::string fAll, fLive;
  const Script fNamer, fDrafter, fAdvancer, fImporter, fCounter;
};

}  // namespace easy
