// Wins through cut links, a lost replica and a failover, and a keeper that was paused.
#include <filesystem>

#include "tests/support/ModuleTest.h"
#include "tests/support/Rounds.h"

namespace easy::test {
namespace {

using RoundFaultsTest = ModuleTest;

TEST_F(RoundFaultsTest, ALostReplyCostsNoCode) {
  LoadedModule& module = StartWith(RedisYaml(Proxy().Url(), kLongTimeout));
  ASSERT_OK(CreateRound(module, {.name = "show", .importedCodes = 2}));
  const auto loseReplyWith = [this](const std::string& text) {
    const auto isLost = std::make_shared<std::atomic<bool>>();
    Proxy().SetRule([text, isLost](FaultProxy::Chunk& chunk) {
      if (chunk.toServer || !chunk.Has(text) || isLost->exchange(true)) return;
      chunk.bytes.clear();
      chunk.cut = true;
    });
    return isLost;
  };
  auto isLost = loseReplyWith("scheduled");
  EXPECT_EQ(ImportCodes(module, "show", {"first-code", "second-code"})->codesLeft, 2);
  EXPECT_TRUE(*isLost);
  isLost = loseReplyWith("first-code");
  EXPECT_EQ(ClaimCode(module, "show", "ann")->code, "first-code");
  EXPECT_TRUE(*isLost);
  EXPECT_EQ(ClaimCode(module, "show", "bob")->code, "second-code");
}

TEST_F(RoundFaultsTest, ARoundWhoseLoadingBreaksOffIsNeverSeen) {
  LoadedModule& module = StartWith(RedisYaml(Proxy().Url()));
  Proxy().SetRule([](FaultProxy::Chunk& chunk) {
    if (!chunk.toServer || !chunk.Has("\r\n3000\r\n")) return;
    chunk.bytes.clear();
    chunk.cut = true;
  });
  EXPECT_THAT(CreateRound(module, {"show", 5000}).message, HasSubstr("its name is free"));
  EXPECT_THAT(KeysWithoutTtl(Redis()), IsEmpty());
  Proxy().SetRule(nullptr);
  EXPECT_EVENTUALLY(ClaimCode(module, "show", "ann") == QTSS_ValueNotFound);
  EXPECT_EVENTUALLY(CreateRound(module, {"show", 5000})->codesLeft == 5000);
}

TEST_F(RoundFaultsTest, NoCodeIsToldUntilAReplicaHasIt) {
  RedisServer replica({.config = "replicaof 127.0.0.1 " + std::to_string(Server().Port())});
  ASSERT_EVENTUALLY(replica.Info("master_link_status") == "up");
  LoadedModule& module = Start();
  ASSERT_TRUE(CreateRound(module, {"show", 2})->needsReplica);
  const std::string code = ClaimCode(module, "show", "ann")->code;
  ASSERT_OK(module.RereadPrefs(Redis().Yaml()));
  replica.Freeze();
  for (const char* account : {"ann", "bob", "bob"}) {
    Answer<Claim> claim;
    EXPECT_EVENTUALLY((claim = ClaimCode(module, "show", account)) != QTSS_NotConnected);
    EXPECT_EQ(claim, Easy_OutcomeUnknown) << account;
  }
  EXPECT_EVENTUALLY(Serves(module));
  replica.Thaw();
  EXPECT_EVENTUALLY(ClaimCode(module, "show", "ann")->code == code);
  EXPECT_EVENTUALLY(ClaimCode(module, "show", "bob")->status == "duplicate");
  replica.Kill();
  EXPECT_EVENTUALLY(
      testing::Value(ClaimCode(module, "show", "ann").message, HasSubstr("no replica confirmed")));
}

TEST_F(RoundFaultsTest, ADuplicateFromAnotherRoundWaitsForTheReplicaThatItsOwnNeeds) {
  LoadedModule& module = Start();
  ASSERT_FALSE(CreateRound(module, {.name = "mon", .codes = 2, .series = "week"})->needsReplica);
  RedisServer replica({.config = "replicaof 127.0.0.1 " + std::to_string(Server().Port())});
  ASSERT_EVENTUALLY(replica.Info("master_link_status") == "up");
  ASSERT_TRUE(CreateRound(module, {.name = "tue", .codes = 2, .series = "week"})->needsReplica);
  const std::string code = ClaimCode(module, "tue", "ann")->code;
  const Claim again = ClaimCode(module, "mon", "ann").value;
  EXPECT_THAT((Words{again.status, again.code, again.wonIn}), ElementsAre("duplicate", code, "tue"));
  EXPECT_EQ(ClaimCode(module, "tue", "ann")->wonIn, "");
  EXPECT_OK(RedeemCode(module, "tue", "ann", code));
  ASSERT_OK(module.RereadPrefs(Redis().Yaml()));
  replica.Kill();
  EXPECT_EVENTUALLY(
      testing::Value(ClaimCode(module, "mon", "ann").message, HasSubstr("no replica confirmed")));
  EXPECT_EVENTUALLY(ClaimCode(module, "mon", "bob")->status == "won");
}

TEST_F(RoundFaultsTest, ARestartFromASnapshotClosesTheRoundsThatHadOpened) {
  LoadedModule& module = Start();
  ASSERT_OK(CreateRound(module, {"show", 3}));
  const std::string header = Redis().Keys("Easy:Round:{[0-9]*").at(0);
  ASSERT_OK(CreateRound(module, {.name = "later", .codes = 1, .opensAt = In(30min)}));
  const std::string code = ClaimCode(module, "show", "ann")->code;
  ASSERT_EVENTUALLY(ClaimCode(module, "show", "ann").Ok() && !Field(header, "last_save").empty());
  Server().Run({"SAVE"});
  ASSERT_EQ(ClaimCode(module, "show", "bob")->status, "won");
  Server().Kill();
  Server().Start();
  Answer<Claim> claim;
  ASSERT_EVENTUALLY((claim = ClaimCode(module, "show", "cy")).Ok());
  EXPECT_EQ(claim->status, "not_open");
  EXPECT_EQ(ClaimCode(module, "show", "ann")->code, code);
  EXPECT_EQ(GetRound(module, "show")->state, "closed");
  EXPECT_EQ(GetRound(module, "later")->state, "scheduled");
  EXPECT_EVENTUALLY(testing::Value(module.Log(), testing::Contains(HasSubstr("show is closed for good"))));
}

TEST_F(RoundFaultsTest, AClaimNoticesAnotherRunOfRedisBeforeAnyKeeperDoes) {
  LoadedModule& module = Start();
  ASSERT_OK(CreateRound(module, {"show", 3}));
  ASSERT_EQ(ClaimCode(module, "show", "ann")->status, "won");
  Redis().Run({"DEL", "Easy:Round:{Directory}Live"});
  Redis().Run({"HSET", Redis().Keys("Easy:Round:{[0-9]*").at(0), "run_id", "0", "last_save", "1"});
  EXPECT_EQ(ClaimCode(module, "show", "bob")->status, "not_open");
}

TEST_F(RoundFaultsTest, ARedisThatMayEvictAnyKeyGetsNoRound) {
  LoadedModule& module = Start();
  Server().Run({"CONFIG", "SET", "maxmemory-policy", "allkeys-lru"});
  Server().Run({"CONFIG", "SET", "maxmemory", "1gb"});
  EXPECT_THAT(CreateRound(module, {"show", 1}).message, HasSubstr("noeviction"));
  Server().Run({"CONFIG", "SET", "maxmemory", "0"});
  EXPECT_OK(CreateRound(module, {"show", 1}));
}

TEST_F(RoundFaultsTest, AnArchiveThatIsMovedAwayIsWholeAndANewOneIsBegun) {
  const TempDir folder, elsewhere;
  LoadedModule& module = Start("", {.stateDir = folder.Path()});
  const auto archive = [&module](const std::string& round) {
    EXPECT_OK(CreateRound(module, {round, 1}));
    const Winners winners{{"ann", ClaimCode(module, round, "ann")->code}};
    EXPECT_OK(CloseRound(module, round));
    EXPECT_EVENTUALLY(GetRound(module, round)->archived);
    return winners;
  };
  const Winners first = archive("first");
  std::filesystem::rename(folder.Path("rounds.sqlite"), elsewhere.Path("rounds.sqlite"));
  const Winners second = archive("second");
  ASSERT_OK(module.Shutdown());
  Server().Run({"FLUSHALL"});
  for (const auto& [place, round, winners] :
       {std::tuple(&elsewhere, "first", first), std::tuple(&folder, "second", second)}) {
    LoadedModule& reader = Start("", {.stateDir = place->Path()});
    EXPECT_EQ(ListWinners(reader, round).value, winners);
    EXPECT_OK(reader.Shutdown());
  }
}

TEST_F(RoundFaultsTest, AcknowledgedWinsOutliveTheirMaster) {
  SentinelSet& redis = Deploy<SentinelSet>();
  LoadedModule& module = Start();
  ASSERT_OK(CreateRound(module, {"show", 3000}));
  ASSERT_OK(module.RereadPrefs(redis.Yaml()));
  RedisServer& master = *redis.Masters()[0];
  const Words accounts = Serials(3000);
  Winners told;
  const auto claimFrom = [&](size_t first, size_t count) {
    const Words asking(&accounts[first], &accounts[first] + count);
    const auto answers = ClaimAll(module, "show", asking);
    for (size_t index = 0; index < count; ++index) {
      if (!answers[index].Ok()) continue;
      EXPECT_EQ(told.try_emplace(asking[index], answers[index]->code).first->second, answers[index]->code);
    }
    return std::ranges::all_of(answers, &Outcome::Ok);
  };
  ASSERT_EVENTUALLY(claimFrom(0, 1000));
  std::jthread killer([&master] { master.Kill(); });
  claimFrom(1000, 1000);
  killer.join();
  ASSERT_EVENTUALLY(redis.Masters()[0] != &master);
  master.Start();
  // The Sentinels close its connections when they make it a replica.
  ASSERT_EVENTUALLY(
      testing::Value(master.Try({"INFO", "replication"}).text, HasSubstr("master_link_status:up")));
  ASSERT_EVENTUALLY(claimFrom(0, 3000));
  std::set<std::string> codes;
  for (const auto& [account, code] : told) codes.insert(code);
  EXPECT_THAT(codes, AllOf(SizeIs(3000), Not(testing::Contains(""))));
}

TEST_F(RoundFaultsTest, APausedKeeperIsReplacedAndItsLateWriteChangesNothing) {
  LoadedModule& paused = StartWith(RedisYaml(Proxy().Url(), kLongTimeout) + "node_ttl: 1h");
  const auto isHeld = std::make_shared<std::atomic<bool>>();
  Proxy().SetRule([isHeld](FaultProxy::Chunk& chunk) {
    if (chunk.toServer && chunk.Has("\r\nkeep\r\n")) *isHeld = true;
    chunk.hold = *isHeld;
  });
  LoadedModule& maker = Start("node_ttl: 1500ms");
  const Lock hold = AcquireLock(maker, kKeeperLock, paused.GetStatus().node).value;
  ASSERT_OK(CreateRound(maker, {"show", 1}));
  ASSERT_EVENTUALLY(isHeld->load());
  Redis().Run({"HSET", "Lock:" + kKeeperLock, "expiry", "1"});
  const std::string header = Redis().Keys("Easy:Round:{[0-9]*").at(0);
  ASSERT_EVENTUALLY(Field(header, "state") == "open");
  EXPECT_GT(std::stoll(Field(header, "fence")), hold.fence);

  ASSERT_OK(maker.Shutdown());
  const std::string fence = Field(header, "fence");
  Redis().Run({"HSET", "Lock:" + kKeeperLock, "owner", "a third", "expiry", "99999999999999"});
  Redis().Run({"HSET", header, "closes_at", "1"});
  Proxy().SetRule(nullptr);
  ASSERT_EVENTUALLY(GetRound(paused, "show").Ok());
  EXPECT_THROUGHOUT(500ms, Field(header, "state") == "open" && Field(header, "fence") == fence);
}

TEST_F(RoundFaultsTest, AMillionCodesLoadAThousandAtATime) {
  LoadedModule& module = Start();
  EXPECT_EQ(CreateRound(module, {"show", 1'000'000})->codesLeft, 1'000'000);
  EXPECT_EQ(Server().Calls("rpush"), 1000);
}

}  // namespace
}  // namespace easy::test
