// The roles of rounds and locks, with values that own their text.
#pragma once

#include <array>
#include <map>

#include "tests/support/LoadedModule.h"
#include "tests/support/RedisClient.h"

namespace easy::test {

// RFC 3339, this long from now.
std::string In(std::chrono::milliseconds span);

struct NewRound {
  std::string name;
  int64_t codes = 0, reservedCodes = 0, importedCodes = 0, importedReservedCodes = 0;
  Words allow, deny;
  std::string series;
  std::string opensAt, closesAt = In(std::chrono::hours(1)), redeemUntil;
  Words cameras;  // channel 1 of each
};

struct Round {
  std::string name, state, closesAt;
  int64_t codesLeft = 0, reservedCodesLeft = 0, codesMissing = 0;
  bool needsReplica = false, archived = false;
  // For each rank: visits that won, were duplicates, lost and found it not open; accounts that won, and lost.
  std::map<std::string, std::array<int64_t, 6>> counts;
};

struct Claim {
  std::string status, code, wonIn;
};

struct Lock {
  bool acquired = false;
  std::string owner;
  int64_t fence = 0, ttlMs = 0;
};

using Winners = std::map<std::string, std::string>;  // each account's code

Answer<Round> CreateRound(LoadedModule& module, const NewRound& round);
Answer<Round> ImportCodes(LoadedModule& module, const std::string& round, const Words& codes,
                          bool reserved = false);
Answer<Round> GetRound(LoadedModule& module, const std::string& round);
Answer<Round> CloseRound(LoadedModule& module, const std::string& round);
Answer<Claim> ClaimCode(LoadedModule& module, const std::string& round, const std::string& account);
// Dispatches all at once, and gives the answers in the same order.
std::vector<Answer<Claim>> ClaimAll(LoadedModule& module, const std::string& round, const Words& accounts);
// The token for each serial.
Answer<std::map<std::string, std::string>> RedeemCode(LoadedModule& module, const std::string& round,
                                                      const std::string& account, const std::string& code);
// Both follow the cursor to the end.
Words ListRounds(LoadedModule& module, int64_t pageSize);
Answer<Winners> ListWinners(LoadedModule& module, const std::string& round, int64_t pageSize = 0);

Answer<Lock> AcquireLock(LoadedModule& module, const std::string& lock, const std::string& owner,
                         int64_t ttlMs = 600'000);
Answer<Lock> RenewLock(LoadedModule& module, const std::string& lock, const Lock& hold,
                       int64_t ttlMs = 600'000);
Outcome ReleaseLock(LoadedModule& module, const std::string& lock, const Lock& hold);
Answer<Lock> GetLock(LoadedModule& module, const std::string& lock);

// The lock whose holder opens and closes rounds.
inline const std::string kKeeperLock = "easyredis-rounds";

}  // namespace easy::test
