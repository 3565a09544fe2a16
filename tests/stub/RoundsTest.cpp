// Rounds as a user of the server meets them, and a stampede through two servers.
#include <SQLiteCpp/Database.h>
#include <fmt/core.h>

#include <csignal>
#include <filesystem>

#include "tests/stub/Host.h"
#include "tests/support/ModuleTest.h"
#include "tests/support/Rounds.h"

namespace easy::test {
namespace {

Json Claimed(const Host& host, const std::string& account) {
  return host.Call("ClaimCode", Json{{"round", "show"}, {"account", account}}.dump()).Parsed();
}

void Create(const Host& host, const std::string& fields) {
  host.Must("CreateRound", fmt::format(R"({{"round": "show", "closes_at": "{}", {}}})", In(1h), fields));
}

TEST(RoundsTest, ListsOfTextsWorkInJsonOnTheCommandLineAndInOpenApi) {
  const Host host;
  const Ended made = RunStub({"call", "-c", host.file, "CreateRound", "round=show", "closes_at=" + In(1h),
                              "codes=1", R"(deny=["bad"])"});
  ASSERT_EQ(made.status, 0) << made.errors;
  EXPECT_EQ(Claimed(host, "bad"), (Json{{"status", "denied"}}));
  EXPECT_THAT(host.Call("ImportCodes", R"({"round": "show", "codes": ["a", 1]})").body,
              HasSubstr("codes[1] must be a string"));
  EXPECT_THAT(host.Call("ImportCodes", R"({"round": "show", "codes": "a"})").body,
              HasSubstr("codes must be a JSON list"));
  Json post = host.Http("GET /openapi.json").Parsed()["paths"]["/v1/CreateRound"]["post"];
  EXPECT_EQ(
      post["requestBody"]["content"]["application/json"]["schema"]["properties"]["deny"]["items"]["type"],
      "string");
}

TEST(RoundsTest, AnEarlyCloseMovesOnlyADefaultEndOfRedeeming) {
  const Host host;
  const std::string common = R"("codes": 1, "closes_at": "2099-01-01T00:00:00Z")";
  host.Must("CreateRound", fmt::format(R"({{"round": "a", {}}})", common));
  host.Must("CreateRound",
            fmt::format(R"({{"round": "b", "redeem_until": "2099-01-02T00:00:00Z", {}}})", common));
  const std::string moved = host.Must("CloseRound", R"({"round": "a"})")["redeem_until"];
  EXPECT_GT(moved, In(23h));
  EXPECT_LT(moved, In(25h));
  EXPECT_EQ(host.Must("CloseRound", R"({"round": "b"})")["redeem_until"], "2099-01-02T00:00:00Z");
}

TEST(RoundsTest, WinsOutliveAKillOfThePrivateRedisAndExportAsText) {
  Host host;
  Create(host, R"("imported_codes": 3)");
  host.Must("ImportCodes", R"({"round": "show", "codes": ["-1", "b", "c"]})");
  EXPECT_EQ(Claimed(host, " =cmd|\"x\",y")["code"], "-1");
  EXPECT_EQ(Claimed(host, "'); DROP TABLE winners; --")["code"], "b");
  host.Stop(SIGKILL);
  host.Start();
  EXPECT_EQ(Claimed(host, " =cmd|\"x\",y"), (Json{{"status", "duplicate"}, {"code", "-1"}}));
  EXPECT_EQ(Claimed(host, "ann")["code"], "c");

  EXPECT_EQ(host.Http("GET /v1/ExportWinners?round=show").Status(), 404);
  host.Must("CloseRound", R"({"round": "show"})");
  ASSERT_EVENTUALLY(host.Http("GET /v1/ExportWinners?round=show").Status() == 200);
  const std::string csv = host.Must("ExportWinners", R"({"round": "show"})")["csv"];
  EXPECT_THAT(csv,
              testing::StartsWith("account,code,rank,won_at\r\n\"' =cmd|\"\"x\"\",y\",\"'-1\",ordinary,20"));
  EXPECT_THAT(csv, HasSubstr("\r\n\"'); DROP TABLE winners; --\",\"b\","));
  const std::string path = host.folder.Path("state/rounds.sqlite");
  EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms(0600));
  EXPECT_EQ(SQLite::Database(path).execAndGet("SELECT sum(accounts_won) FROM counts").getInt(), 3);
}

TEST(RoundsTest, AnArchiveOfANewerVersionIsLeftAloneAndRedisKeepsTheRound) {
  const TempDir folder;
  const std::string path = folder.Path("archive.sqlite");
  SQLite::Database(path, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE).exec("PRAGMA user_version = 2");
  const Host host({.module = "rounds: {archive_file: " + path + "}"});
  Create(host, R"("codes": 1)");
  const Json code = Claimed(host, "ann")["code"];
  host.Must("CloseRound", R"({"round": "show"})");
  ASSERT_EVENTUALLY(testing::Value(host.process->Errors(), HasSubstr("its schema has version 2")));
  EXPECT_EQ(host.Must("GetRound", R"({"round": "show"})")["archived"], false);
  std::filesystem::remove(path);
  ASSERT_EVENTUALLY(host.Http("GET /v1/ListWinners?round=show").Status() == 200);
  EXPECT_EQ(host.Must("ListWinners", R"({"round": "show"})")["winners"][0]["code"], code);
}

class StampedeTest : public TopologyTest {
 protected:
  static constexpr size_t kAccounts = 20'000;
  static constexpr size_t kCodes = 500;

  void CutLinks() {
    for (const char* type : {"normal", "pubsub"}) Redis().RunOnMasters({"CLIENT", "KILL", "TYPE", type});
  }

  // Until each account has an answer. An account's code may never change.
  void Send(LoadedModule& module, Words accounts) {
    while (!accounts.empty()) {
      const std::vector<Answer<Claim>> answers = ClaimAll(module, "show", accounts);
      const std::lock_guard lock(fMutex);
      Words unanswered;
      for (size_t index = 0; index < accounts.size(); ++index) {
        const Answer<Claim>& answer = answers[index];
        if (answer.error == QTSS_NotConnected || answer.error == Easy_OutcomeUnknown) {
          unanswered.push_back(accounts[index]);
          continue;
        }
        ASSERT_THAT(answer->status, testing::AnyOf("won", "duplicate", "sold_out")) << answer;
        ASSERT_EQ(fTold.try_emplace(accounts[index], answer->code).first->second, answer->code);
      }
      accounts = std::move(unanswered);
      if (!accounts.empty()) std::this_thread::sleep_for(5ms);
    }
  }

  TempDir fFolders[2];
  std::mutex fMutex;
  Winners fTold;
};

INSTANTIATE_TEST_SUITE_P(Quick, StampedeTest, testing::Values("single"), StampedeTest::Name);
INSTANTIATE_TEST_SUITE_P(Slow, StampedeTest, testing::Values("sentinel", "cluster"), StampedeTest::Name);

TEST_P(StampedeTest, HasExactlyAsManyWinnersAsCodes) {
  std::string redis =
      (GetParam() == "cluster" ? Deploy<RedisCluster>({}, true) : DeployTopology()).Yaml(kLongTimeout);
  Redis().TolerateStalls();
  Host keeper({.module = redis.substr(0, redis.size() - 1) + ", node_ttl: 3s"});
  Create(keeper, fmt::format(R"("codes": {})", kCodes));
  const std::string holder = keeper.Must("GetStatus")["node"];
  const auto isHolder = [&] {
    return keeper.Http("GET /v1/GetLock?lock=" + kKeeperLock).body.find(holder) != std::string::npos;
  };
  ASSERT_EVENTUALLY(isHolder());
  LoadedModule* modules[] = {&StartWith(redis, {.stateDir = fFolders[0].Path()}),
                             &StartWith(redis, {.stateDir = fFolders[1].Path()})};

  // Every account asks at both. The first waves are small, so that the cuts come while there are codes.
  const Words accounts = Serials(kAccounts);
  for (size_t first = 0, wave = 0; first < kAccounts; ++wave) {
    const Words asking(&accounts[first],
                       &accounts[first] + std::min<size_t>(first < kCodes ? 90 : 4000, kAccounts - first));
    const std::jthread one([&] { Send(*modules[0], asking); });
    const std::jthread other([&] { Send(*modules[1], {asking.rbegin(), asking.rend()}); });
    if (wave == 2) keeper.Stop(SIGKILL);
    CutLinks();
    first += asking.size();
  }

  EXPECT_THAT(fTold, SizeIs(kAccounts));
  std::erase_if(fTold, [](const auto& told) { return told.second.empty(); });
  std::set<std::string> codes;
  for (const auto& [account, code] : fTold) codes.insert(code);
  EXPECT_THAT(fTold, SizeIs(kCodes));
  EXPECT_THAT(codes, SizeIs(kCodes));
  const auto counts = [&] { return GetRound(*modules[0], "show").value.counts["ordinary"]; };
  EXPECT_EVENTUALLY(counts()[0] + counts()[1] == 2 * kCodes && counts()[2] == 2 * (kAccounts - kCodes) &&
                    counts()[5] == kAccounts - kCodes);

  // Only a new keeper can close it now.
  Redis().Run({"HSET", Redis().Keys("Easy:Round:{[0-9]*").at(0), "closes_at", "1"});
  for (LoadedModule* module : modules) EXPECT_EVENTUALLY(ListWinners(*module, "show").value == fTold);
  for (LoadedModule* module : modules) EXPECT_OK(module->Shutdown());
}

}  // namespace
}  // namespace easy::test
