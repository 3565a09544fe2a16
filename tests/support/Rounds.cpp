#include "tests/support/Rounds.h"

#include <atomic>
#include <ctime>

#include "tests/support/Asking.h"
#include "tests/support/Eventually.h"

namespace easy::test {
namespace {

Round TakeRound(const Easy_Round& given) {
  Round round{Copy(given.round),         Copy(given.state),   Copy(given.closes_at), given.codes_left,
              given.reserved_codes_left, given.codes_missing, given.needs_replica,   given.archived};
  for (size_t index = 0; index < given.counts.count; ++index) {
    const auto& own = At<Easy_RankCounts>(given.counts, index);
    round.counts[Copy(own.rank)] = {own.visits_won,      own.visits_duplicate, own.visits_lost,
                                    own.visits_not_open, own.accounts_won,     own.accounts_lost};
  }
  return round;
}

Claim TakeClaim(const Easy_ClaimCode_Result& claim) {
  return {Copy(claim.status), Copy(claim.code), Copy(claim.won_in)};
}

Lock TakeLock(const Easy_Lock& lock) { return {lock.acquired, Copy(lock.owner), lock.fence, lock.ttl_ms}; }

}  // namespace

std::string In(Milliseconds span) {
  const int64_t when = WallMilliseconds() + span.count();
  const time_t seconds = when / 1000;
  tm parts{};
  char text[32];
  strftime(text, sizeof text, "%FT%T.", gmtime_r(&seconds, &parts));
  return text + std::to_string(1000 + when % 1000).substr(1) + "Z";
}

Answer<Round> CreateRound(LoadedModule& module, const NewRound& round) {
  const std::vector<Easy_Text> allow = TextsOf(round.allow), deny = TextsOf(round.deny);
  std::vector<Easy_RoundCamera> cameras;
  for (const std::string& serial : round.cameras) cameras.push_back({Text(serial), 1});
  const Easy_CreateRound_Params params{sizeof params,
                                       Text(round.name),
                                       Text(round.opensAt),
                                       Text(round.closesAt),
                                       Text(round.redeemUntil),
                                       round.codes,
                                       round.reservedCodes,
                                       round.importedCodes,
                                       round.importedReservedCodes,
                                       List(allow),
                                       List(deny),
                                       Text(round.series),
                                       List(cameras)};
  return Ask<Easy_Round>(module, Easy_CreateRound_Role, params, TakeRound);
}

Answer<Round> ImportCodes(LoadedModule& module, const std::string& round, const Words& codes, bool reserved) {
  const std::vector<Easy_Text> texts = TextsOf(codes);
  const Easy_ImportCodes_Params params{sizeof params, Text(round), List(texts), reserved};
  return Ask<Easy_Round>(module, Easy_ImportCodes_Role, params, TakeRound);
}

Answer<Round> GetRound(LoadedModule& module, const std::string& round) {
  const Easy_Round_Params params{sizeof params, Text(round)};
  return Ask<Easy_Round>(module, Easy_GetRound_Role, params, TakeRound);
}

Answer<Round> CloseRound(LoadedModule& module, const std::string& round) {
  const Easy_Round_Params params{sizeof params, Text(round)};
  return Ask<Easy_Round>(module, Easy_CloseRound_Role, params, TakeRound);
}

Answer<Claim> ClaimCode(LoadedModule& module, const std::string& round, const std::string& account) {
  const Easy_ClaimCode_Params params{sizeof params, Text(round), Text(account)};
  return Ask<Easy_ClaimCode_Result>(module, Easy_ClaimCode_Role, params, TakeClaim);
}

std::vector<Answer<Claim>> ClaimAll(LoadedModule& module, const std::string& round, const Words& accounts) {
  std::vector<Answer<Claim>> answers(accounts.size());
  std::atomic<size_t> answered = 0;
  for (size_t index = 0; index < accounts.size(); ++index) {
    const Easy_ClaimCode_Params params{sizeof params, Text(round), Text(accounts[index])};
    module.Dispatch(Easy_ClaimCode_Role, &params,
                    [&answer = answers[index], &answered](const Easy_Outcome& outcome) {
                      answer = {{outcome.error, Copy(outcome.message)}};
                      if (answer.Ok())
                        answer.value = TakeClaim(*static_cast<const Easy_ClaimCode_Result*>(outcome.result));
                      ++answered;
                    });
  }
  Await("the claims", [&] { return answered == accounts.size(); });
  return answers;
}

Answer<std::map<std::string, std::string>> RedeemCode(LoadedModule& module, const std::string& round,
                                                      const std::string& account, const std::string& code) {
  const Easy_RedeemCode_Params params{sizeof params, Text(round), Text(account), Text(code)};
  return Ask<Easy_RedeemCode_Result>(module, Easy_RedeemCode_Role, params,
                                     [](const Easy_RedeemCode_Result& result) {
                                       std::map<std::string, std::string> tokens;
                                       for (size_t index = 0; index < result.cameras.count; ++index) {
                                         const auto& pass = At<Easy_CameraPass>(result.cameras, index);
                                         tokens[Copy(pass.serial)] = Copy(pass.token);
                                       }
                                       return tokens;
                                     });
}

Words ListRounds(LoadedModule& module, int64_t pageSize) {
  Words names;
  std::string cursor;
  do {
    const Easy_ListRounds_Params params{sizeof params, Text(cursor), pageSize};
    cursor = Ask<Easy_ListRounds_Result>(module, Easy_ListRounds_Role, params,
                                         [&names](const Easy_ListRounds_Result& page) {
                                           for (size_t index = 0; index < page.rounds.count; ++index)
                                             names.push_back(Copy(At<Easy_Round>(page.rounds, index).round));
                                           return Copy(page.next_cursor);
                                         })
                 .value;
  } while (!cursor.empty());
  return names;
}

Answer<Winners> ListWinners(LoadedModule& module, const std::string& round, int64_t pageSize) {
  Winners winners;
  Answer<std::string> cursor;
  do {
    const Easy_Winners_Params params{sizeof params, Text(round), Text(cursor.value), pageSize};
    cursor = Ask<Easy_ListWinners_Result>(
        module, Easy_ListWinners_Role, params, [&winners](const Easy_ListWinners_Result& page) {
          for (size_t index = 0; index < page.winners.count; ++index) {
            const auto& winner = At<Easy_Winner>(page.winners, index);
            winners[Copy(winner.account)] += View(winner.code);  // so that a repeated row shows
          }
          return Copy(page.next_cursor);
        });
  } while (!cursor->empty());
  return {{cursor.error, cursor.message}, winners};
}

Answer<Lock> AcquireLock(LoadedModule& module, const std::string& lock, const std::string& owner,
                         int64_t ttlMs) {
  const Easy_AcquireLock_Params params{sizeof params, Text(lock), Text(owner), ttlMs};
  return Ask<Easy_Lock>(module, Easy_AcquireLock_Role, params, TakeLock);
}

Answer<Lock> RenewLock(LoadedModule& module, const std::string& lock, const Lock& hold, int64_t ttlMs) {
  const Easy_HeldLock_Params params{sizeof params, Text(lock), Text(hold.owner), hold.fence, ttlMs};
  return Ask<Easy_Lock>(module, Easy_RenewLock_Role, params, TakeLock);
}

Outcome ReleaseLock(LoadedModule& module, const std::string& lock, const Lock& hold) {
  const Easy_HeldLock_Params params{sizeof params, Text(lock), Text(hold.owner), hold.fence};
  return module.Call(Easy_ReleaseLock_Role, &params);
}

Answer<Lock> GetLock(LoadedModule& module, const std::string& lock) {
  const Easy_AcquireLock_Params params{sizeof params, Text(lock)};
  return Ask<Easy_Lock>(module, Easy_GetLock_Role, params, TakeLock);
}

}  // namespace easy::test
