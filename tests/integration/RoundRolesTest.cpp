// Rounds and locks, on each topology.
#include <set>

#include "tests/integration/RoleTest.h"
#include "tests/support/Rounds.h"
#include "tests/support/Viewing.h"

namespace easy::test {
namespace {

class RoundRolesTest : public RoleTest {
 protected:
  // A round's keys stay until it retires, and its header and name for good.
  void TearDown() override {
    EXPECT_THAT(KeysWithoutTtl(Redis()), Each(ContainsRegex("^(Easy:Round|RoundData):")));
    ModuleTest::TearDown();  // NOLINT(bugprone-parent-virtual-call): RoleTest's would ask a TTL of them
  }

  LoadedModule& StartArchiving(const std::string& settings = "") {
    return Start(settings, {.stateDir = fFolders.emplace_back().Path()});
  }

  // Waits until memory gives the verdict, which shows in a callback on the caller's own thread.
  static bool ComesFromMemory(LoadedModule& module, const std::string& round, const std::string& account,
                              std::string_view status) {
    return Eventually([&] {
      const auto answer = std::make_shared<std::string>();
      const Easy_ClaimCode_Params params{sizeof params, Text(round), Text(account)};
      module.Dispatch(Easy_ClaimCode_Role, &params,
                      [answer, caller = std::this_thread::get_id()](const Easy_Outcome& outcome) {
                        if (caller != std::this_thread::get_id() || outcome.error != QTSS_NoErr) return;
                        *answer = View(static_cast<const Easy_ClaimCode_Result*>(outcome.result)->status);
                      });
      return *answer == status;
    });
  }

  // Of the only round there is.
  std::string Header() { return Redis().Keys("Easy:Round:{[0-9]*").at(0); }

 private:
  // Static, so that they outlive the modules.
  static inline std::deque<TempDir> fFolders;
};

INSTANTIATE_TEST_SUITE_P(Quick, RoundRolesTest, testing::Values("single"), RoundRolesTest::Name);
INSTANTIATE_TEST_SUITE_P(Slow, RoundRolesTest, testing::Values("sentinel", "cluster"), RoundRolesTest::Name);

TEST_P(RoundRolesTest, EachRankHasItsOwnPoolAndItsOwnCounts) {
  LoadedModule& module = Start();
  const Answer<Round> made = CreateRound(module, {.name = "{show} 一",
                                                  .codes = 2,
                                                  .reservedCodes = 1,
                                                  .allow = {"vip", "vip2", "both"},
                                                  .deny = {"bad", "both"}});
  ASSERT_OK(made);
  EXPECT_EQ(made->state, "open");
  EXPECT_EQ(made->needsReplica, GetParam() == "sentinel");
  const auto claim = [&](const std::string& account) { return ClaimCode(module, made->name, account).value; };
  const Claim ann = claim("ann");
  EXPECT_EQ(ann.status, "won");
  EXPECT_THAT(ann.code, ContainsRegex("^[0-9a-f]{20}$"));
  for (const auto& [account, status] :
       std::vector<std::pair<std::string, std::string>>{{"bad", "denied"},
                                                        {"both", "denied"},
                                                        {"bob", "won"},
                                                        {"cy", "sold_out"},
                                                        {"cy", "sold_out"},
                                                        {"vip", "won"},
                                                        {"vip2", "sold_out"},
                                                        {"vip", "duplicate"}}) {
    const Claim answer = claim(account);
    EXPECT_EQ(answer.status, status) << account;
    EXPECT_EQ(answer.code.empty(), status != "won" && status != "duplicate");
  }
  EXPECT_EQ(claim("ann").code, ann.code);
  const decltype(Round::counts) counts = {
      {"ordinary", {2, 1, 2, 0, 2, 1}}, {"allowed", {1, 1, 1, 0, 1, 1}}, {"denied", {0, 0, 2, 0, 0, 2}}};
  EXPECT_EVENTUALLY(GetRound(module, made->name)->counts == counts);

  EXPECT_EQ(CloseRound(module, made->name)->state, "closed");
  EXPECT_EQ(claim("cy").status, "not_open");
  EXPECT_EQ(claim("ann").code, ann.code);
  EXPECT_EQ(ClaimCode(module, "other", "ann"), QTSS_ValueNotFound);
}

TEST_P(RoundRolesTest, RepeatsInOneBatchShareOneCode) {
  LoadedModule& module = Start();
  ASSERT_OK(CreateRound(module, {"show", 3}));
  const auto answers = ClaimAll(module, "show", {"a", "a", "b", "a", "c", "b", "d", "d", "c"});
  Words statuses;
  for (const Answer<Claim>& answer : answers) statuses.push_back(answer->status);
  EXPECT_THAT(statuses, ElementsAre("won", "duplicate", "won", "duplicate", "won", "duplicate", "sold_out",
                                    "sold_out", "duplicate"));
  EXPECT_EQ(answers[3]->code, answers[0]->code);
  EXPECT_EQ(answers[8]->code, answers[4]->code);
  EXPECT_THAT((std::set{answers[0]->code, answers[2]->code, answers[4]->code}), SizeIs(3));
}

TEST_P(RoundRolesTest, MemoryAnswersHopelessClaimsAndNeverAWinners) {
  LoadedModule& first = Start();
  LoadedModule& second = Start();
  ASSERT_OK(CreateRound(first, {.name = "later", .codes = 1, .opensAt = In(30min)}));
  ASSERT_OK(CreateRound(
      first,
      {.name = "show", .codes = 300, .reservedCodes = 1, .allow = {"vip"}, .deny = Serials(10'000, "bad")}));
  const Words winners = Serials(300);
  for (const std::string& account : winners) ASSERT_EQ(ClaimCode(first, "show", account)->status, "won");
  EXPECT_TRUE(ComesFromMemory(second, "later", "ann", "not_open"));
  EXPECT_TRUE(ComesFromMemory(second, "show", Serials(10'000, "bad").back(), "denied"));
  EXPECT_TRUE(ComesFromMemory(second, "show", "ann", "sold_out"));
  for (const Answer<Claim>& answer : ClaimAll(second, "show", winners))
    EXPECT_EQ(answer->status, "duplicate");
  EXPECT_EQ(ClaimCode(second, "show", "vip")->status, "won");
  ASSERT_OK(CloseRound(first, "show"));
  EXPECT_TRUE(ComesFromMemory(second, "show", "ann", "not_open"));
  EXPECT_EQ(ClaimCode(second, "show", "vip")->status, "duplicate");
}

TEST_P(RoundRolesTest, TheClockOpensAndClosesARoundWithNoKeeper) {
  LoadedModule& module = Start();
  const Lock hold = AcquireLock(module, kKeeperLock, "an operator").value;
  const TimePoint opens = Now() + 500ms;
  ASSERT_OK(CreateRound(module, {.name = "show", .codes = 2, .opensAt = In(510ms)}));
  Answer<Claim> claim;
  ASSERT_EVENTUALLY((claim = ClaimCode(module, "show", "ann"))->status == "won");
  EXPECT_GE(Now(), opens);
  Redis().Run({"HSET", Header(), "closes_at", std::to_string(WallMilliseconds() + 300)});
  ASSERT_EVENTUALLY(GetRound(module, "show")->state == "closed");
  EXPECT_EQ(ClaimCode(module, "show", "bob")->status, "not_open");
  EXPECT_EQ(ClaimCode(module, "show", "ann")->code, claim->code);
  EXPECT_EQ(Field(Header(), "state"), "scheduled");
  EXPECT_OK(ReleaseLock(module, kKeeperLock, hold));
  EXPECT_EVENTUALLY(Field(Header(), "state") == "closed");
}

TEST_P(RoundRolesTest, AKeeperThatMeetsANewerFenceGoesOnOnlyWithANewHold) {
  LoadedModule& module = Start();
  ASSERT_OK(CreateRound(module, {"show", 1}));
  ASSERT_EVENTUALLY(Field(Header(), "state") == "open");
  const int64_t fence = GetLock(module, kKeeperLock)->fence;
  EXPECT_EQ(Field(Header(), "fence"), std::to_string(fence));
  // As a successor would leave it, but with a fence that no hold of this test can reach.
  Redis().Run({"HSET", Header(), "fence", std::to_string(2 * fence), "closes_at", "1"});
  EXPECT_THROUGHOUT(500ms, Field(Header(), "state") == "open");
  Redis().Run({"HSET", Header(), "fence", std::to_string(fence + 1)});
  EXPECT_EVENTUALLY(Field(Header(), "state") == "closed");
  EXPECT_GT(std::stoll(Field(Header(), "fence")), fence);
}

TEST_P(RoundRolesTest, AnImportTakesAllOrNoneAndAHalfLoadedRoundStaysShut) {
  LoadedModule& module = Start();
  ASSERT_EQ(
      CreateRound(module, {.name = "show", .importedCodes = 3, .importedReservedCodes = 1, .allow = {"vip"}})
          ->state,
      "loading");
  EXPECT_EQ(ImportCodes(module, "show", {"A", "B"})->codesMissing, 2);
  EXPECT_THAT(ImportCodes(module, "show", {"B"}, true).message,
              HasSubstr("codes[0] is in the round already"));
  EXPECT_THAT(ImportCodes(module, "show", {"C", "C"}).message, HasSubstr("codes[1] repeats"));
  EXPECT_THAT(ImportCodes(module, "show", {"C", "D"}).message, HasSubstr("lacks only 1"));
  EXPECT_THAT(ImportCodes(module, "show", {"C\nD"}).message, HasSubstr("codes[0] may not contain control"));
  EXPECT_EQ(ImportCodes(module, "show", {"C"})->state, "loading");
  EXPECT_EQ(ClaimCode(module, "show", "ann")->status, "not_open");
  EXPECT_EQ(ImportCodes(module, "show", {"V"}, true)->state, "open");
  EXPECT_EQ(ImportCodes(module, "show", {"E"}), QTSS_BadArgument);
  EXPECT_EQ(ClaimCode(module, "show", "ann")->code, "A");
  EXPECT_EQ(ClaimCode(module, "show", "vip")->code, "V");
}

TEST_P(RoundRolesTest, ANameIsTakenOnceAndABadRoundTakesNone) {
  LoadedModule& module = Start();
  for (const auto& [round, problem] : std::vector<std::pair<NewRound, std::string>>{
           {{.name = "a"}, "needs codes"},
           {{.name = "a", .codes = 1, .closesAt = "2099-01-01T00:00:00"}, "closes_at must be an RFC 3339"},
           {{.name = "a", .codes = 1, .closesAt = "2099-02-30T00:00:00Z"}, "closes_at must be an RFC 3339"},
           {{.name = "a", .codes = 1, .closesAt = "999999999999-01-01T00:00:00Z"},
            "closes_at must be an RFC 3339"},
           {{.name = "a", .codes = 1, .closesAt = In(-1min)}, "has passed"},
           {{.name = "a", .codes = 1, .opensAt = In(2h)}, "after opens_at"},
           {{.name = "a", .codes = 1, .redeemUntil = In(1min)}, "before closes_at"},
           {{.name = "a", .codes = 1, .deny = {"x", ""}}, "deny[1] is required"}}) {
    const Answer<Round> refused = CreateRound(module, round);
    EXPECT_EQ(refused, QTSS_BadArgument);
    EXPECT_THAT(refused.message, HasSubstr(problem));
  }
  EXPECT_EQ(
      CreateRound(module, {.name = "a", .codes = 2500, .closesAt = "9000-01-01T02:00:00.5+02:00"})->closesAt,
      "9000-01-01T00:00:00.5Z");
  for (const char* name : {"b", "a b", "ab"}) EXPECT_OK(CreateRound(module, {name, 1}));
  EXPECT_OK(CloseRound(module, "a"));
  EXPECT_EQ(CreateRound(module, {"a", 1}), Easy_Superseded);
  EXPECT_EQ(GetRound(module, "a")->codesLeft, 2500);
  for (const int pageSize : {1, 4})
    EXPECT_THAT(ListRounds(module, pageSize), ElementsAre("a", "a b", "ab", "b"));
}

TEST_P(RoundRolesTest, ASeriesSharesItsWinnersEvenWithARoundThatSoldOut) {
  LoadedModule& module = StartArchiving();
  LoadedModule& other = Start();
  for (const char* name : {"mon", "tue"})
    ASSERT_OK(CreateRound(module, {.name = name, .codes = 1, .series = "week"}));
  const std::string ann = ClaimCode(module, "mon", "ann")->code;
  const Claim again = ClaimCode(module, "tue", "ann").value;
  EXPECT_THAT((Words{again.status, again.code, again.wonIn}), ElementsAre("duplicate", ann, "mon"));
  for (LoadedModule* node : {&module, &other}) ASSERT_TRUE(ComesFromMemory(*node, "mon", "bob", "sold_out"));
  const std::string bob = ClaimCode(module, "tue", "bob")->code;
  EXPECT_EQ(ClaimCode(module, "mon", "bob")->code, bob);
  EXPECT_EVENTUALLY(ClaimCode(other, "mon", "bob")->code == bob);
  EXPECT_EQ(RedeemCode(module, "tue", "ann", ann), QTSS_ValueNotFound);
  ASSERT_OK(CloseRound(module, "tue"));
  EXPECT_EVENTUALLY((ListWinners(module, "tue").value == Winners{{"bob", bob}}));
}

TEST_P(RoundRolesTest, DataStaysUntilItIsArchivedAndRedeemingHasEnded) {
  const std::string settings = "rounds: {linger: 100ms}";
  LoadedModule& plain = Start(settings);
  ASSERT_OK(CreateRound(plain, {"show", 200}));
  Winners winners;
  for (const std::string& account : Serials(150)) winners[account] = ClaimCode(plain, "show", account)->code;
  ASSERT_OK(CloseRound(plain, "show"));
  const std::string header = Header();
  EXPECT_THAT(ListWinners(plain, "show").message, HasSubstr("has no archive"));
  Redis().Run({"HSET", header, "redeem_until", "1"});
  EXPECT_THROUGHOUT(2500ms, GetRound(plain, "show")->state == "closed");

  Redis().Run({"HSET", header, "redeem_until", "99999999999999"});
  for (int node = 0; node < 2; ++node) {
    LoadedModule& module = StartArchiving(settings);
    EXPECT_EVENTUALLY(ListWinners(module, "show", 70).value == winners);
  }
  EXPECT_EVENTUALLY(GetRound(plain, "show")->archived);
  EXPECT_THROUGHOUT(300ms, GetRound(plain, "show")->state == "closed");

  Redis().Run({"HSET", header, "redeem_until", "1"});
  EXPECT_EVENTUALLY(Redis().Keys("Easy:Round:*") == Words{header} &&
                    Redis().Keys("RoundData:*") == Words{"RoundData:{Directory}All"});
  const Answer<Round> retired = GetRound(plain, "show");
  EXPECT_EQ(retired->state, "retired");
  EXPECT_EQ(retired->codesLeft, 50);
  EXPECT_EQ(ClaimCode(plain, "show", "late")->status, "not_open");
  EXPECT_EQ(CreateRound(plain, {"show", 1}), Easy_Superseded);
}

TEST_P(RoundRolesTest, ARoundThatRedisLostIsForgottenButForItsArchive) {
  LoadedModule& module = StartArchiving();
  for (const char* name : {"old", "new"}) {
    ASSERT_OK(CreateRound(module, {name, 1}));
    ASSERT_EQ(ClaimCode(module, name, "ann")->status, "won");
    ASSERT_TRUE(ComesFromMemory(module, name, "bob", "sold_out"));
  }
  ASSERT_OK(CloseRound(module, "old"));
  ASSERT_EVENTUALLY(GetRound(module, "old")->archived);
  Redis().RunOnMasters({"FLUSHALL"});
  EXPECT_EVENTUALLY(ClaimCode(module, "old", "bob") == QTSS_ValueNotFound);
  EXPECT_THAT(ListWinners(module, "old").value, SizeIs(1));
  EXPECT_EQ(CreateRound(module, {"old", 1}), Easy_Superseded);
  ASSERT_OK(CreateRound(module, {"new", 1}));
  EXPECT_EVENTUALLY(ClaimCode(module, "new", "bob")->status == "won");
}

TEST_P(RoundRolesTest, ACodeGivesItsWinnerTokensUntilRedeemingEnds) {
  LoadedModule& module = Start();
  ASSERT_OK(CreateRound(module, {.name = "show", .codes = 2, .cameras = {"stage", "hall"}}));
  const std::string code = ClaimCode(module, "show", "ann")->code;
  const std::string bobs = ClaimCode(module, "show", "bob")->code;
  ASSERT_OK(CloseRound(module, "show"));
  auto tokens = RedeemCode(module, "show", "ann", code).value;
  EXPECT_THAT(tokens, SizeIs(2));
  for (const auto& [serial, token] : tokens) EXPECT_EQ(CheckToken(module, token, serial).viewer, "ann");
  EXPECT_TRUE(CheckToken(module, tokens["stage"], "stage").allowed);
  EXPECT_FALSE(CheckToken(module, tokens["stage"], "nursery").allowed);
  for (const char* account : {"bob", "cy"})
    EXPECT_EQ(RedeemCode(module, "show", account, code), QTSS_ValueNotFound);
  ASSERT_OK(RevokeViewer(module, "bob"));
  EXPECT_THAT(RedeemCode(module, "show", "bob", bobs).message, HasSubstr("revoked"));
  Redis().Run({"HSET", Header(), "redeem_until", "1000"});
  EXPECT_THAT(RedeemCode(module, "show", "ann", code).message, HasSubstr("good until"));
}

TEST_P(RoundRolesTest, ALockHasOneHolderAndEachHoldAHigherFence) {
  LoadedModule& module = Start();
  EXPECT_EQ(GetLock(module, "job"), QTSS_ValueNotFound);
  const Lock first = AcquireLock(module, "job", "a").value;
  EXPECT_TRUE(first.acquired);
  const Lock refused = AcquireLock(module, "job", "b").value;
  EXPECT_FALSE(refused.acquired);
  EXPECT_EQ(refused.owner, "a");
  EXPECT_EQ(ReleaseLock(module, "job", {.owner = "b", .fence = first.fence}), Easy_Superseded);
  EXPECT_EQ(AcquireLock(module, "job", "a")->fence, first.fence);
  EXPECT_EQ(RenewLock(module, "job", first, 20)->ttlMs, 20);
  ASSERT_EVENTUALLY(GetLock(module, "job") == QTSS_ValueNotFound);
  EXPECT_EQ(RenewLock(module, "job", first), Easy_Superseded);

  const Lock second = AcquireLock(module, "job", "a").value;
  EXPECT_GT(second.fence, first.fence);
  EXPECT_EQ(ReleaseLock(module, "job", first), Easy_Superseded);
  EXPECT_EQ(GetLock(module, "job")->fence, second.fence);
  for (int repeat = 0; repeat < 2; ++repeat) EXPECT_OK(ReleaseLock(module, "job", second));
  Redis().RunOnMasters({"FLUSHALL"});
  EXPECT_GT(AcquireLock(module, "job", "b")->fence, second.fence);
}

}  // namespace
}  // namespace easy::test
