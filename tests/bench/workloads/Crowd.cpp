// Rate limits, wide records, the page cache and health checks.
#include "tests/support/Crowd.h"
#include "tests/bench/baselines/ClassicPool.h"
#include "tests/bench/harness/Verdict.h"
#include "tests/support/Eventually.h"
#include "tests/support/Fleet.h"

namespace easy::bench {
namespace {

constexpr size_t kEndless = size_t{1} << 40;
constexpr size_t kRecords = 100;
constexpr size_t kFields = 120;

test::Fields Profile(const std::string& key) {
  test::Fields fields;
  for (size_t field = 0; field < kFields; ++field) {
    fields.emplace_back(fmt::format("attribute_{}", field), fmt::format("{}-{}", key, field));
  }
  return fields;
}

void ReadWithModule(Turn& turn, const test::Words& keys) {
  test::LoadedModule& module = turn.StartModule("cache_mb: 0\n");
  std::vector<Easy_Text> asked;
  for (const std::string& key : keys) {
    Require(test::SetRecord(module, {key, Profile(key)}).Ok(), "a record was not stored");
    asked.push_back(Text(key));
  }
  const Easy_GetRecords_Params params{sizeof params, List(asked)};
  const auto isRight = [&keys](size_t, const void* result) {
    const Easy_List records = static_cast<const Easy_GetRecords_Result*>(result)->records;
    bool right = records.count == kRecords;
    for (size_t at = 0; right && at < kRecords; ++at) {
      const Easy_List fields = At<Easy_WideRecord>(records, at).fields;
      right = fields.count == kFields &&
              View(At<Easy_RecordField>(fields, kFields - 1).value).starts_with(keys[at]);
    }
    return right;
  };
  turn.Race(Blocking(module.Abi(), 1, {Easy_GetRecords_Role, [&](size_t) { return &params; }, isRight}),
            kEndless);
}

void ReadWithHgetall(Turn& turn, const test::Words& keys) {
  Hiredis redis(turn.Port());
  for (const std::string& key : keys) {
    for (const auto& [name, value] : Profile(key)) redis.Queue({"HSET", key, name, value});
  }
  redis.Settle();
  const auto readAll = [&](size_t) {
    for (const std::string& key : keys) redis.Append({"HGETALL", key});
    for (const std::string& key : keys) {
      const Hiredis::Reply fields = redis.Receive();
      Require(fields.Size() == 2 * kFields && fields.At(1).starts_with(key), "HGETALL gave a wrong record");
    }
  };
  turn.Race(OnThreads(1, readAll), kEndless);
}

}  // namespace

// No key is used up, so Redis counts every call and memory answers none.
void RateLimit(Bench& bench) {
  constexpr int64_t kLimit = 1'000'000;
  const test::Words keys = test::Serials(10'000, "viewer");
  std::vector<Easy_RateLimit_Params> params;
  for (const std::string& key : keys) params.push_back({sizeof params[0], Text(key), kLimit, 60'000});
  const auto module = [&](Turn& turn) {
    const auto isRight = [](size_t, const void* result) {
      const auto& verdict = *static_cast<const Easy_RateLimit_Result*>(result);
      return verdict.allowed && !verdict.degraded;
    };
    const Calls calls{Easy_RateLimit_Role, [&](size_t i) { return &params[i % params.size()]; }, isRight};
    const size_t made = turn.Race(Dispatching(turn.StartModule().Abi(), calls), kEndless);
    const size_t counted = std::stoul(turn.Redis().Run({"GET", "Rate:60000:" + keys[0]}).text);
    Require(counted == (made + keys.size() - 1) / keys.size(), "Redis counted {} calls for the first key",
            counted);
  };
  const auto classic = [&](Turn& turn, ClassicPool& pool) {
    const auto call = [&](size_t i) {
      Require(pool.RateLimit(keys[i % keys.size()], kLimit, "60"), "call {} was refused", i);
    };
    turn.Race(OnThreads(ClassicPool::kThreads, call), kEndless);
  };
  bench.Compare(AgainstClassic(module, classic, 8));
}

// One operation reads all the records.
void WideRead(Bench& bench) {
  const test::Words keys = test::Serials(kRecords, "device");
  bench.Compare({.contenders = {{kModule, [&](Turn& turn) { ReadWithModule(turn, keys); }},
                                {"hgetall", [&](Turn& turn) { ReadWithHgetall(turn, keys); }, 5}},
                 .byRedisCpu = true});
}

void PageHit(Bench& bench) {
  const test::Words keys = test::Serials(100, "site");
  const std::string body(size_t{16} * 1024, 'x');
  std::vector<Easy_GetPage_Params> params;
  for (const std::string& key : keys) params.push_back({sizeof params[0], Text(key)});
  const auto module = [&](Turn& turn) {
    test::LoadedModule& cache = turn.StartModule();
    for (const std::string& key : keys)
      Require(test::PutPage(cache, key, body)->stored, "a page was not stored");
    const auto isRight = [&body](size_t, const void* page) {
      return static_cast<const Easy_Page*>(page)->body.size == body.size();
    };
    turn.Race(Dispatching(cache.Abi(),
                          {Easy_GetPage_Role, [&](size_t i) { return &params[i % params.size()]; }, isRight}),
              kEndless);
  };
  const auto get = [&](Turn& turn) {
    Hiredis redis(turn.Port());
    for (const std::string& key : keys) redis.Call({"SETEX", key, "600", body});
    const auto call = [&](size_t i) {
      Require(redis.Call({"GET", keys[i % keys.size()]}).Text().size() == body.size(),
              "GET gave a wrong page");
    };
    turn.Race(OnThreads(1, call), kEndless);
  };
  bench.Compare({{{kModule, module}, {"blocking_get", get}}});
}

// Half the devices are online, and no stream is live.
void Health(Bench& bench) {
  const Fleet fleet(10'000);
  std::vector<Easy_ExpectedCamera> cameras;
  for (size_t i = 0; i < fleet.Size(); ++i) cameras.push_back({Text(fleet[i].serial), 1});
  for (size_t round = 0; round < bench.Asked().Rounds(5, 1); ++round) {
    Turn turn({});
    test::LoadedModule& module = turn.StartModule();
    fleet.Register(module.Abi(), fleet.Size() / 2);
    const TimePoint start = Now();
    Require(test::CheckHealth(module, "all", cameras).value, "the check was not queued");
    test::Await("the check", [&] { return turn.Redis().Run({"XLEN", "Easy:{Health}:Checks"}).integer == 0; });
    bench.Observe("one check of 10,000 cameras", Now() - start);
    Require(test::ListAlerts(module, "all")->alerts.size() == fleet.Size() / 2, "the alerts are wrong");
  }
}

}  // namespace easy::bench
