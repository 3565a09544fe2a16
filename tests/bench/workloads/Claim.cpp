// Accounts claim codes as fast as they can: each wins one, or all come after the last has gone.
#include "tests/bench/baselines/BoostRedis.h"
#include "tests/bench/baselines/ClassicPool.h"
#include "tests/bench/harness/Calls.h"
#include "tests/bench/harness/HttpServer.h"
#include "tests/support/Rounds.h"

namespace easy::bench {
namespace {

constexpr size_t kAccounts = 400'000;
constexpr size_t kFewCodes = 500;
constexpr size_t kCodeSize = 20;
constexpr const char* kRound = "show";

// Atomic, by Redis's clock, and safe to repeat. As in the module, the lists are the client's to check.
// KEYS: round, codes, winners. ARGV: account.
constexpr std::string_view kClaimScript = R"lua(
local held = redis.call('HGET', KEYS[3], ARGV[1])
if held then return {held} end
local times, now = redis.call('HMGET', KEYS[1], 'opens', 'closes'), tonumber(redis.call('TIME')[1])
if now < tonumber(times[1]) or now >= tonumber(times[2]) then return 1 end
local code = redis.call('LPOP', KEYS[2])
if not code then return 0 end
redis.call('HSET', KEYS[3], ARGV[1], code)
return code)lua";

test::Words Accounts() {
  test::Words accounts;
  for (size_t i = 0; i < kAccounts; ++i) accounts.push_back(fmt::format("parent{:07}", i));
  return accounts;
}

// Runs a baseline on codes like the module's, and checks that it gave each account one.
void RaceBaseline(Turn& turn, const Driver& driver) {
  turn.Redis().Run({"HSET", kRound, "opens", "0", "closes", "99999999999"});
  for (size_t first = 0; first < kAccounts; first += 1000) {
    test::Words push{"RPUSH", "codes"};
    for (size_t i = first; i < first + 1000; ++i) push.push_back(fmt::format("c{:019x}", i));
    turn.Redis().Run(push);
  }
  const auto claims = static_cast<int64_t>(turn.Race(driver, kAccounts));
  Require(turn.Redis().Run({"HLEN", "winners"}).integer == claims, "the winners are not those who claimed");
}

void PlayBoost(Turn& turn, const test::Words& accounts) {
  const std::string sha = turn.LoadScript(kClaimScript);
  const auto write = [&](size_t i, BoostRequest& request) {
    request.Push({"EVALSHA", sha, "3", kRound, "codes", "winners", accounts[i]});
  };
  const auto isRight = [](size_t, auto replies) {
    return replies.size() == 1 && replies[0].size() == kCodeSize;
  };
  RaceBaseline(turn, OnBoostRedis(turn.Port(), {write, isRight}));
}

test::LoadedModule& OpenRound(Turn& turn, size_t codes) {
  test::LoadedModule& module = turn.StartModule();
  const test::Outcome made = test::CreateRound(module, {kRound, static_cast<int64_t>(codes)});
  Require(made.Ok(), "{}", made.message);
  return module;
}

void RequireWinners(test::LoadedModule& module, size_t winners) {
  Require(std::cmp_equal(test::GetRound(module, kRound)->codesLeft, kAccounts - winners),
          "the codes given are not those won");
}

void CompareOverHttp(Bench& bench, bool isSoldOut) {
  std::vector<std::string> bytes;
  for (const std::string& account : Accounts()) {
    bytes.push_back(
        HttpServer::Post("ClaimCode", fmt::format(R"({{"round":"{}","account":"{}"}})", kRound, account)));
  }
  const std::string_view status = isSoldOut ? R"("status":"sold_out")" : R"("status":"won")";
  const Requests claims{[&](size_t i) -> std::string_view { return bytes[i]; },
                        [&](size_t, std::string_view body) { return body.find(status) != body.npos; }};
  const auto play = [&](Turn& turn) {
    test::LoadedModule& module = OpenRound(turn, isSoldOut ? kFewCodes : kAccounts);
    for (size_t i = 0; isSoldOut && i < kFewCodes; ++i) test::ClaimCode(module, kRound, std::to_string(i));
    const HttpServer server(turn);
    const size_t answered = turn.Race(OverHttp(server.Port(), claims), kAccounts);
    if (!isSoldOut) RequireWinners(module, answered);
  };
  const auto healthz = [](Turn& turn) {
    const HttpServer server(turn);
    turn.Race(OverHttp(server.Port(), HttpServer::Healthz()), kAccounts);
  };
  bench.Compare({{{kModule, play}, {"healthz", healthz}}});
}

}  // namespace

void Claim(Bench& bench) {
  const test::Words accounts = Accounts();
  std::vector<Easy_ClaimCode_Params> params;
  for (const std::string& account : accounts)
    params.push_back({sizeof(Easy_ClaimCode_Params), Text(kRound), Text(account)});
  const Calls calls{Easy_ClaimCode_Role, [&](size_t i) { return &params[i]; },
                    [](size_t, const void* result) {
                      const auto& claim = *static_cast<const Easy_ClaimCode_Result*>(result);
                      return View(claim.status) == "won" && claim.code.size == kCodeSize;
                    }};
  const auto ours = [&](Turn& turn) {
    test::LoadedModule& module = OpenRound(turn, kAccounts);
    RequireWinners(module, turn.Race(Dispatching(module.Abi(), calls), kAccounts));
  };
  const std::function<void(Turn&, ClassicPool&)> classic = [&](Turn& turn, ClassicPool& pool) {
    RaceBaseline(turn, OnThreads(ClassicPool::kThreads, [&](size_t i) {
                   Require(pool.ClaimCode(accounts[i]).size() == kCodeSize, "{} won no code", accounts[i]);
                 }));
  };
  Contest contest = AgainstClassic(ours, classic, 10);
  contest.contenders.push_back({kBoostRedis, [&](Turn& turn) { PlayBoost(turn, accounts); }, 2});
  bench.Compare(contest);
}

void HttpClaim(Bench& bench) { CompareOverHttp(bench, false); }
void HttpSoldOut(Bench& bench) { CompareOverHttp(bench, true); }

}  // namespace easy::bench
