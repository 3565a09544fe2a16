// The page cache, the rate limiter and the slowness rankings.
#include <future>

#include "tests/integration/RoleTest.h"
#include "tests/support/Crowd.h"

namespace easy::test {
namespace {

using CrowdOutageTest = ModuleTest;

TEST_P(RoleTest, OfAThousandParallelCallsExactlyTheLimitIsAllowed) {
  LoadedModule* nodes[] = {&Start(), &Start()};
  Ledger ledger;
  std::array<std::atomic<int>, 100> timesRemaining{};
  std::atomic<int> refused = 0;
  {
    std::vector<std::jthread> callers;
    for (int thread = 0; thread < 4; ++thread) {
      callers.emplace_back([&, thread] {
        for (int call = 0; call < 250; ++call) {
          RateLimit(*nodes[thread % 2], "login", 100, 600'000, ledger.Next([&](const void* result) {
            const auto& verdict = *static_cast<const Easy_RateLimit_Result*>(result);
            EXPECT_EQ(verdict.retry_after_ms > 0, !verdict.allowed);
            ++(verdict.allowed ? timesRemaining.at(verdict.remaining) : refused);
          }));
        }
      });
    }
  }
  EXPECT_THAT(ledger.Failures(), IsEmpty());
  EXPECT_EQ(refused, 900);
  EXPECT_EQ(std::count(timesRemaining.begin(), timesRemaining.end(), 1), 100);
  EXPECT_TRUE(RateLimit(*nodes[0], "another", 100)->allowed);
}

TEST_P(RoleTest, ALimitReopensWithItsWindowAndFollowsAChangeOfRule) {
  LoadedModule& module = Start();
  EXPECT_TRUE(RateLimit(module, "k", 1)->allowed);
  EXPECT_THAT(RateLimit(module, "k", 1)->retry_after_ms, AllOf(testing::Gt(500'000), testing::Le(600'000)));
  EXPECT_TRUE(RateLimit(module, "k", 2)->allowed) << "a refusal must not count";
  EXPECT_EVENTUALLY(!RateLimit(module, "k", 1, 200)->allowed);
  EXPECT_EVENTUALLY(RateLimit(module, "k", 1, 200)->allowed);
  EXPECT_FALSE(RateLimit(Start(), "k", 2)->allowed) << "each window has its own count";

  Redis().Run({"SET", "Rate:600000:no ttl", "5"});
  EXPECT_FALSE(RateLimit(module, "no ttl", 5)->allowed);
  Redis().Run({"LPUSH", "Rate:600000:list", "x"});
  EXPECT_EQ(RateLimit(module, "list", 5)->remaining, 4);
}

TEST_F(CrowdOutageTest, MemoryRefusesAUsedUpKeyAndOthersAreLetThroughWithoutRedis) {
  LoadedModule& module = Start();
  ASSERT_EVENTUALLY(module.GetStatus().tracking);
  ASSERT_TRUE(RateLimit(module, "used up", 1)->allowed);
  Server().Kill();
  const auto refusal = RateLimit(module, "used up", 1);
  EXPECT_FALSE(refusal->allowed || refusal->degraded);
  const auto verdict = RateLimit(module, "other", 1);
  EXPECT_TRUE(verdict.Ok() && verdict->allowed && verdict->degraded);
}

TEST_P(RoleTest, TwoHundredParallelMissesBuildOnce) {
  LoadedModule* nodes[] = {&Start(), &Start()};
  Ledger ledger;
  std::mutex mutex;
  std::map<std::string, int> answers;
  std::string lease;
  for (int call = 0; call < 200; ++call) {
    GetPage(*nodes[call % 2], "list", {}, ledger.Next([&](const void* result) {
      const auto& page = *static_cast<const Easy_Page*>(result);
      const std::lock_guard lock(mutex);
      ++answers[std::string(View(page.status)).append(View(page.body))];
      lease += View(page.lease);
    }));
  }
  ASSERT_EVENTUALLY(ledger.Pending() < 200);
  EXPECT_THROUGHOUT(100ms, ledger.Pending() == 199);
  EXPECT_TRUE(PutPage(*nodes[0], "list", " page", lease)->stored);
  EXPECT_THAT(ledger.Failures(), IsEmpty());
  EXPECT_EQ(answers, (std::map<std::string, int>{{"build", 1}, {"hit page", 199}}));
  EXPECT_EVENTUALLY(
      testing::Value(ListSlowest(*nodes[1], "pages")->entries, ElementsAre(HasSubstr("list "))));
}

TEST_P(RoleTest, OthersGetTheStaleCopyWhileOneRebuilds) {
  LoadedModule& first = Start();
  LoadedModule& second = Start();
  ASSERT_TRUE(PutPage(first, "p", "old", "", 50, 600'000)->stored);
  Page page;
  ASSERT_EVENTUALLY((page = GetPage(first, "p").value).status == "build");
  for (LoadedModule* module : {&first, &second}) {
    const Page stale = GetPage(*module, "p").value;
    EXPECT_EQ(stale.status + " " + stale.body, "stale old");
  }
  EXPECT_TRUE(PutPage(first, "p", "", page.lease)->stored);
  const Page empty = GetPage(second, "p").value;
  EXPECT_EQ(empty.status + empty.body, "hit");
}

TEST_P(RoleTest, ABuilderThatDiesOrGivesUpBlocksNobody) {
  LoadedModule& first = Start();
  LoadedModule& second = Start();
  const Page dead = GetPage(first, "p", {.build_ms = 200}).value;
  const Page heir = GetPage(second, "p").value;
  ASSERT_EQ(dead.status + heir.status, "buildbuild");
  EXPECT_OK(AbandonPage(first, "p", dead.lease));
  EXPECT_EQ(GetPage(first, "p", {.wait_ms = 20})->status, "busy");
  EXPECT_OK(AbandonPage(second, "p", heir.lease));
  EXPECT_EQ(GetPage(first, "p")->status, "build");
}

TEST_P(RoleTest, ABuilderThatWasTakenOverMayStillBeTheFirstToStore) {
  LoadedModule& module = Start();
  Words leases;
  for (int builder = 0; builder < 3; ++builder)
    leases.push_back(GetPage(module, "p", {.build_ms = 100})->lease);
  EXPECT_TRUE(PutPage(module, "p", "slow", leases[0])->stored);
  EXPECT_FALSE(PutPage(module, "p", "second", leases[1])->stored);
  EXPECT_EQ(GetPage(module, "p")->body, "slow");
}

TEST_P(RoleTest, ASlowBuilderCannotOverwriteALaterInvalidation) {
  LoadedModule& first = Start();
  LoadedModule& second = Start();
  const std::string slow = GetPage(first, "p")->lease;
  EXPECT_OK(InvalidatePage(second, "p"));
  EXPECT_FALSE(PutPage(first, "p", "from before", slow)->stored);
  EXPECT_TRUE(PutPage(second, "p", "new", GetPage(second, "p")->lease)->stored);
  EXPECT_FALSE(PutPage(first, "p", "from before", slow)->stored);
  for (int read = 0; read < 3; ++read) EXPECT_EQ(GetPage(first, "p")->body, "new");
  EXPECT_OK(InvalidatePage(second, "p"));
  EXPECT_EVENTUALLY(GetPage(first, "p")->status == "build");
}

TEST_P(RoleTest, AForcedRefreshIsHeededOnceInItsInterval) {
  LoadedModule& first = Start("page_refresh_interval: 1h");
  LoadedModule& second = Start("page_refresh_interval: 1h");
  ASSERT_TRUE(PutPage(first, "p", "old")->stored);
  const Page forced = GetPage(first, "p", {.refresh = true}).value;
  ASSERT_EQ(forced.status, "build");
  EXPECT_EQ(GetPage(second, "p", {.refresh = true})->body, "old");
  EXPECT_TRUE(PutPage(first, "p", "new", forced.lease)->stored);
  EXPECT_EQ(GetPage(first, "p", {.refresh = true})->body, "new");
}

TEST_F(CrowdOutageTest, ACacheOutageMeansARebuild) {
  LoadedModule& module = Start();
  ASSERT_EQ(GetPage(module, "p")->status, "build");
  Ledger waiter;
  GetPage(module, "p", {},
          waiter.Next([](const void* page) { EXPECT_TRUE(static_cast<const Easy_Page*>(page)->degraded); }));
  Server().Kill();
  EXPECT_THAT(waiter.Failures(), IsEmpty());
  const Page page = GetPage(module, "p").value;
  EXPECT_TRUE(page.status == "build" && page.degraded);
  const auto put = PutPage(module, "p", "body", page.lease);
  EXPECT_TRUE(put.Ok() && put->degraded && !put->stored);
  EXPECT_THAT(kLinkErrors, testing::Contains(InvalidatePage(module, "p").error));
}

TEST_F(CrowdOutageTest, ShutdownAnswersThoseWhoWaitForAPage) {
  LoadedModule& module = Start();
  ASSERT_EQ(GetPage(module, "p")->status, "build");
  Ledger waiter;
  GetPage(module, "p", {},
          waiter.Next([](const void* page) { EXPECT_TRUE(static_cast<const Easy_Page*>(page)->degraded); }));
  EXPECT_OK(module.Shutdown());
  EXPECT_EQ(waiter.Count(QTSS_NoErr), 1u);
}

TEST_P(RoleTest, ABoardRanksTheLastDurationOfEachName) {
  LoadedModule& first = Start();
  LoadedModule& second = Start();
  for (const char* board : {"b", "}{b"}) {
    EXPECT_OK(RecordDuration(first, board, "gate", 9000));
    EXPECT_OK(RecordDuration(second, board, "hall", 300));
    EXPECT_OK(RecordDuration(second, board, "yard", 0));
    EXPECT_OK(RecordDuration(second, board, "gate", 200));
    EXPECT_THAT(ListSlowest(first, board)->entries, ElementsAre("hall 300", "gate 200", "yard 0"));
  }
  EXPECT_THAT(ListSlowest(first, "b", {.limit = 1})->entries, ElementsAre("hall 300"));
  EXPECT_THAT(ListSlowest(first, "b", {.min_ms = 1, .max_ms = 200})->entries, ElementsAre("gate 200"));
  EXPECT_EQ(ListSlowest(first, "b", {.min_ms = 2, .max_ms = 1}), QTSS_BadArgument);
  EXPECT_THAT(ListSlowest(first, "none")->entries, IsEmpty());

  const RedisReply times = Redis().MasterOf("Slow:b").Run({"SCAN", "0", "MATCH", "At:*:b", "COUNT", "1000"});
  Redis().Run({"ZADD", times.items.at(1).Texts().at(0), "1", "hall"});
  EXPECT_THAT(ListSlowest(first, "b")->entries, ElementsAre("gate 200", "yard 0")) << "older than a day";
}

TEST_P(RoleTest, CamerasAreRankedByHowLongTheyTookToStart) {
  LoadedModule& module = Start();
  for (const int64_t channel : {1, 2}) {
    const Easy_CameraStart_Params start{sizeof start, Text("nvr"), channel, true, 700 * channel};
    EXPECT_OK(module.Call(Easy_ReportCameraStart_Role, &start));
  }
  EXPECT_EVENTUALLY(ListSlowest(module, "camera_starts")->entries == Words({"nvr/2 1400", "nvr/1 700"}));
}

TEST_P(RoleTest, AFullBoardDropsItsQuickest) {
  LoadedModule* nodes[] = {&Start(), &Start()};
  Ledger ledger;
  for (int name = 0; name < 10'100; ++name)
    RecordDuration(*nodes[name % 2], "b", std::to_string(name), name, ledger.Next());
  EXPECT_THAT(ledger.Failures(), IsEmpty());
  const Ranking ranking = ListSlowest(*nodes[0], "b", {.limit = 10'000}).value;
  ASSERT_EQ(ranking.total, 10'000);
  EXPECT_EQ(ranking.entries.front() + ", " + ranking.entries.back(), "10099 10099, 100 100");
}

TEST_P(RoleTest, LimitsThatShareABatchEachKeepTheirOwnRule) {
  LoadedModule& module = Start();
  const Words keys = Serials(300, "{one slot}");
  std::vector<std::promise<int64_t>> remaining(keys.size());
  const auto limitOf = [](size_t call) { return static_cast<int64_t>(2 + call * call / 1000 % 5); };
  for (size_t call = 0; call < keys.size(); ++call) {
    RateLimit(module, keys[call], limitOf(call), 600'000,
              [&promise = remaining[call]](const Easy_Outcome& outcome) {
                promise.set_value(outcome.error == QTSS_NoErr
                                      ? static_cast<const Easy_RateLimit_Result*>(outcome.result)->remaining
                                      : -1);
              });
  }
  for (size_t call = 0; call < keys.size(); ++call)
    EXPECT_EQ(remaining[call].get_future().get(), limitOf(call) - 1) << call;
}

}  // namespace
}  // namespace easy::test
