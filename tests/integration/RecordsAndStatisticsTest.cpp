#include <random>
#include <span>

// Wide records and call statistics.
#include "tests/integration/RoleTest.h"
#include "tests/support/Crowd.h"

namespace easy::test {
namespace {

using testing::Contains;
using testing::StartsWith;
using StatisticsTest = ModuleTest;
using WideCacheTest = ModuleTest;

Fields ManyFields(int count, const std::string& value = "v") {
  Fields fields;
  for (const std::string& name : Serials(count, "f")) fields.emplace_back(name, value);
  return fields;
}

TEST_P(RoleTest, AWideRecordComesBackAsGivenWholeOrInPart) {
  LoadedModule& first = Start();
  LoadedModule& second = Start();
  Fields fields = ManyFields(300);
  fields.insert(fields.end(), {{"名 %1 [", std::string("a\0\r\n%1ÿþ", 10)}, {"empty", ""}});
  ASSERT_OK(SetRecord(first, {"device/a", fields}));
  EXPECT_EQ(GetRecord(second, "device/a")->fields, fields);
  ASSERT_OK(
      UpdateRecord(second, {"device/a", {{"f000001", "changed"}, {"new", "n"}}, {"f000000", "absent"}}));
  fields.erase(fields.begin());
  fields[0].second = "changed";
  fields.emplace_back("new", "n");
  EXPECT_EQ(GetRecord(second, "device/a")->fields, fields);
  EXPECT_EQ(GetRecord(first, "device/a", {"new", "absent", "empty"})->fields,
            (Fields{{"empty", ""}, {"new", "n"}}));
  EXPECT_EQ(Redis().Run({"TYPE", "Easy:Wide:device/a"}).text, "string");

  ASSERT_OK(SetRecord(first, {"device/a"}));
  const auto emptied = GetRecord(first, "device/a");
  EXPECT_TRUE(emptied.Ok() && emptied->fields.empty());
  EXPECT_TRUE(DelRecord(first, "device/a").value);
  EXPECT_FALSE(DelRecord(first, "device/a").value);
  for (int read = 0; read < 2; ++read) EXPECT_EQ(GetRecord(first, "device/a"), QTSS_ValueNotFound);
}

TEST_P(RoleTest, UpdatesOfFewAndOfManyFieldsKeepARecordLikeItsModel) {
  LoadedModule& module = Start();
  std::mt19937 random(7);
  Words names = Serials(20, "f");
  names.insert(names.end(), {"f", "f0", "%.(", "名"});
  Fields model;
  for (int round = 0; round < 100; ++round) {
    std::ranges::shuffle(names, random);
    WideWrite write{"r"};
    for (const std::string& name : std::span(names).first(1 + random() % 16)) {
      const auto known = std::ranges::find(model, name, &Fields::value_type::first);
      if (random() % 3 == 0) {
        write.remove.push_back(name);
        if (known != model.end()) model.erase(known);
      } else {
        write.fields.emplace_back(name, random() % 2 == 0 ? "" : names[random() % names.size()]);
        (known != model.end() ? *known : model.emplace_back()) = write.fields.back();
      }
    }
    ASSERT_OK(UpdateRecord(module, write));
    ASSERT_EQ(GetRecord(module, "r")->fields, model) << "in round " << round;
  }
}

TEST_P(RoleTest, ManyRecordsAreReadAtOnceInTheOrderAskedFor) {
  LoadedModule& module = Start();
  const Words keys = Serials(256);
  Ledger ledger;
  for (size_t at = 1; at < keys.size(); ++at)
    UpdateRecord(module, {keys[at], {{"a", "1"}, {"own", keys[at]}}}, ledger.Next());
  ASSERT_THAT(ledger.Failures(), IsEmpty());
  for (int read = 0; read < 2; ++read) {
    const std::vector<WideRecord> records = GetRecords(module, keys, {"own"}).value;
    ASSERT_EQ(records.size(), 255u);
    for (size_t at = 0; at < records.size(); ++at) {
      EXPECT_EQ(records[at].key, keys[at + 1]);
      EXPECT_EQ(records[at].fields, (Fields{{"own", keys[at + 1]}}));
    }
  }
  EXPECT_OK(GetRecords(module, {}));
  EXPECT_EQ(GetRecords(module, Serials(257)), QTSS_NotEnoughSpace);
  for (RedisServer* master : Redis().Masters()) EXPECT_EQ(master->Calls("hgetall"), 0);
}

TEST_P(RoleTest, RacingNodesLoseNoUpdate) {
  LoadedModule* nodes[] = {&Start(), &Start()};
  Ledger ledger;
  int turn = 0;
  for (const auto& field : ManyFields(200)) UpdateRecord(*nodes[++turn % 2], {"r", {field}}, ledger.Next());
  ASSERT_THAT(ledger.Failures(), IsEmpty());
  EXPECT_THAT(GetRecord(*nodes[0], "r")->fields, testing::UnorderedElementsAreArray(ManyFields(200)));

  ASSERT_OK(SetRecord(*nodes[0], {"counter", {{"n", "0"}}}));
  const auto addFifty = [](LoadedModule* node) {
    for (int added = 0; added < 50;) {
      const WideRecord seen = GetRecord(*node, "counter").value;
      const std::string next = std::to_string(std::stoi(seen.fields.at(0).second) + 1);
      const Outcome outcome =
          UpdateRecord(*node, {.key = "counter", .fields = {{"n", next}}, .ifVersion = seen.version});
      ASSERT_TRUE(outcome.Ok() || outcome == Easy_Superseded) << outcome;
      added += outcome.Ok() ? 1 : 0;
    }
  };
  { const std::jthread first(addFifty, nodes[0]), second(addFifty, nodes[1]); }
  EXPECT_EQ(GetRecord(Start(), "counter")->fields, (Fields{{"n", "100"}}));
}

TEST_P(RoleTest, ARefusedWriteLeavesTheRecordAsItWas) {
  LoadedModule& module = Start();
  const int64_t version = SetRecord(module, {.key = "r", .fields = ManyFields(2048), .ttlMs = 600'000}).value;
  EXPECT_EQ(UpdateRecord(module, {"r", {{"one too many", ""}}}), QTSS_NotEnoughSpace);
  EXPECT_EQ(UpdateRecord(module, {"r", {{"f000000", std::string(250'000, 'x')}}}), QTSS_NotEnoughSpace);
  EXPECT_EQ(SetRecord(module, {"r", ManyFields(3, std::string(100'000, 'x'))}), QTSS_NotEnoughSpace);
  EXPECT_EQ(SetRecord(module, {"r", {{"a", "1"}, {"a", "2"}}}), QTSS_BadArgument);
  EXPECT_EQ(UpdateRecord(module, {"r", {{"a", "1"}}, {"a"}}), QTSS_BadArgument);
  EXPECT_EQ(SetRecord(module, {"r", {{"a", "\xFF"}}}), QTSS_BadArgument);
  EXPECT_EQ(SetRecord(module, {.key = "r", .ifVersion = version - 1}), Easy_Superseded);
  EXPECT_EQ(GetRecord(module, "r")->version, version);
  EXPECT_GT(UpdateRecord(module, {"r", {{"f000000", "fits"}}}).value, version);
  EXPECT_LE(TtlOf("Easy:Wide:r"), 600s);

  Redis().Run({"SET", "Easy:Wide:later", "2 a later format", "EX", "600"});
  EXPECT_EQ(UpdateRecord(module, {"later", {{"a", "1"}}}), QTSS_RequestFailed);
}

TEST_F(WideCacheTest, AHotRecordComesFromMemoryUntilItChangesOrExpires) {
  LoadedModule& first = Start();
  LoadedModule& second = Start();
  for (const int64_t ttlMs : {0, 600'000}) {
    ASSERT_OK(SetRecord(second, {.key = "r", .fields = {{"a", "1"}}, .ttlMs = ttlMs}));
    EXPECT_TRUE(Eventually([&] {
      const int64_t reads = Server().Calls("mget");
      return GetRecord(first, "r")->fields == Fields{{"a", "1"}} && Server().Calls("mget") == reads;
    }));
    ASSERT_OK(UpdateRecord(second, {"r", {{"a", "2"}}}));
    EXPECT_EVENTUALLY(GetRecord(first, "r")->fields.at(0).second == "2");
  }
  ASSERT_OK(UpdateRecord(first, {.key = "r", .ttlMs = 300}));
  for (int read = 0; read < 3; ++read) GetRecord(first, "r");
  std::this_thread::sleep_for(302ms);
  EXPECT_EQ(GetRecord(first, "r"), QTSS_ValueNotFound);
}

TEST_P(RoleTest, CallsAreCountedOverTheClusterAndRanked) {
  LoadedModule* nodes[] = {&Start("statistics: {slow_call: 1m}"), &Start("statistics: {slow_call: 1m}")};
  for (int call = 0; call < 40; ++call) {
    EXPECT_OK(RecordCall(*nodes[call % 2], "login", "c" + std::to_string(call), call, call < 3, call >= 30));
  }
  for (int call = 0; call < 5; ++call) EXPECT_EQ(nodes[call % 2]->GetDevice("none"), QTSS_ValueNotFound);
  EXPECT_EQ(nodes[0]->GetDevice("a/b"), QTSS_BadArgument);
  EXPECT_OK(RecordCall(*nodes[1], "report", "", 61'000'000));
  ASSERT_EVENTUALLY(testing::Value(ListCallStats(*nodes[0]).value, Contains("report 1 0 0 1")));
  EXPECT_THAT(ListCallStats(*nodes[0]).value, Contains("login 37 3 10 0"));
  EXPECT_EQ(ListCallStats(*nodes[0], "failures").value.at(0), "GetDevice 0 6 0 0");
  EXPECT_EQ(ListCallStats(*nodes[0], "slow").value.at(0), "report 1 0 0 1");
  EXPECT_EQ(ListCallStats(*nodes[0], "name"), QTSS_BadArgument);
  EXPECT_THAT(ListLatestCalls(*nodes[0], "login").value,
              AllOf(SizeIs(30), Contains("c39 39"), Not(Contains("c0 0"))));
}

TEST_F(StatisticsTest, AnswersFromMemoryAreCountedExactlyFromAnyNumberOfThreadsAndCostRedisNothing) {
  LoadedModule& module = Start("statistics: {slow_call: 1h}");
  ASSERT_EVENTUALLY(module.GetStatus().tracking);
  ASSERT_TRUE(RateLimit(module, "k", 1)->allowed);
  const int64_t before = Server().Calls("evalsha");
  {
    std::vector<std::jthread> callers;
    for (int thread = 0; thread < 100; ++thread) {
      callers.emplace_back([&module] {
        for (int call = 0; call < 500; ++call) RateLimit(module, "k", 1);
      });
    }
  }
  EXPECT_THAT(ListCallStats(module).value, Contains("RateLimit 50001 0 50000 0"));
  EXPECT_LT(Server().Calls("evalsha") - before, 500);
}

TEST_F(StatisticsTest, TheLatestCallsNameTheirClientsAndHoldNoParameters) {
  LoadedModule& module = Start();
  const Easy_Module& abi = module.Abi();
  const Easy_Serial_Params secret{sizeof secret, Text("s3cret")};
  for (int call = 0; call < 45; ++call) {
    abi.dispatch_for(abi.instance, Text("192.0.2." + std::to_string(call)), Easy_RedisGetDevice_Role, &secret,
                     nullptr, nullptr);
    ASSERT_EVENTUALLY(module.GetStatus().pendingCalls == 0);
  }
  const Words latest = ListLatestCalls(module, "GetDevice").value;
  ASSERT_THAT(latest, SizeIs(30));
  EXPECT_THAT(latest.front(), StartsWith("192.0.2.44 "));
  EXPECT_THAT(latest.back(), StartsWith("192.0.2.15 "));
  EXPECT_THAT(Redis().Run({"ZRANGE", "{Stats}:Latest:GetDevice", "0", "-1"}).Texts(),
              Each(Not(HasSubstr("s3cret"))));
}

TEST_F(StatisticsTest, AFlushWhoseReplyIsLostCountsOnceAndShutdownFlushes) {
  LoadedModule& module = StartWith(RedisYaml(Proxy().Url(), kLongTimeout));
  ASSERT_OK(ListCallStats(module));
  const auto flushLink = std::make_shared<std::atomic<int>>(0);
  Proxy().SetRule([flushLink](FaultProxy::Chunk& chunk) {
    if (chunk.toServer && chunk.Has("Latest:login") && *flushLink == 0) *flushLink = chunk.link;
    if (chunk.toServer || chunk.link != *flushLink) return;
    chunk.bytes.clear();
    chunk.cut = true;
  });
  EXPECT_OK(RecordCall(module, "login"));
  EXPECT_THAT(ListCallStats(module).value, Contains("login 1 0 0 0"));
  EXPECT_NE(*flushLink, 0);
  EXPECT_OK(RecordCall(module, "login"));
  EXPECT_OK(module.Shutdown());
  LoadedModule& other = Start();
  EXPECT_EVENTUALLY(testing::Value(ListCallStats(other).value, Contains("login 2 0 0 0")));
}

TEST_F(StatisticsTest, TheNamesAreBoundedAndCountingCanBeTurnedOff) {
  LoadedModule& module = Start();
  int calls = 0;
  for (const std::string& api : Serials(1500, "api")) {
    EXPECT_OK(RecordCall(module, api));
    if (++calls % 200 == 0) ListCallStats(module);
  }
  EXPECT_THAT(ListCallStats(module).value,
              AllOf(SizeIs(testing::Le(1001u)), Contains(StartsWith("(other) "))));
  EXPECT_LE(Redis().Keys("{Stats}:Latest:*").size(), 1001u);

  LoadedModule& quiet = Start("statistics: {enabled: false}");
  Redis().RunOnMasters({"FLUSHALL"});
  EXPECT_OK(RecordCall(quiet, "uncounted"));
  EXPECT_OK(quiet.SetDevice({"cam"}));
  EXPECT_THAT(ListCallStats(quiet).value, Each(Not(ContainsRegex("uncounted|SetDevice"))));
}

}  // namespace
}  // namespace easy::test
