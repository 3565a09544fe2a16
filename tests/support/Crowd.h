// The page cache, rate limits, rankings, statistics, wide records and health alerts, for tests.
// A `done` makes a call asynchronous, as for LoadedModule::Call().
#pragma once

#include <map>

#include "tests/support/LoadedModule.h"
#include "tests/support/RedisClient.h"

namespace easy::test {

using Done = LoadedModule::Done;

Answer<Easy_RateLimit_Result> RateLimit(LoadedModule& module, const std::string& key, int64_t limit,
                                        int64_t windowMs = 600'000, Done done = nullptr);

struct Page {
  std::string status, body, lease;
  bool degraded = false;
};
// A lease holds for longer than any test unless `params` says otherwise.
Answer<Page> GetPage(LoadedModule& module, const std::string& key, Easy_GetPage_Params params = {},
                     Done done = nullptr);
Answer<Easy_PutPage_Result> PutPage(LoadedModule& module, const std::string& key, const std::string& body,
                                    const std::string& lease = "", int64_t ttlMs = 600'000,
                                    int64_t staleMs = 0);
Outcome AbandonPage(LoadedModule& module, const std::string& key, const std::string& lease);
Outcome InvalidatePage(LoadedModule& module, const std::string& key);

struct Ranking {
  Words entries;  // "name duration"
  int64_t total = 0;
};
Outcome RecordDuration(LoadedModule& module, const std::string& board, const std::string& name, int64_t ms,
                       Done done = nullptr);
Answer<Ranking> ListSlowest(LoadedModule& module, const std::string& board,
                            Easy_ListSlowest_Params params = {});

Outcome RecordCall(LoadedModule& module, const std::string& api, const std::string& client = "",
                   int64_t durationUs = 0, bool failed = false, bool cached = false);
// Each as "api successes failures cache_hits slow".
Answer<Words> ListCallStats(LoadedModule& module, const std::string& order = "");
// Each as "client duration_us".
Answer<Words> ListLatestCalls(LoadedModule& module, const std::string& api);

using Fields = std::vector<std::pair<std::string, std::string>>;
struct WideRecord {
  std::string key;
  int64_t version = 0;
  Fields fields;
};
struct WideWrite {
  std::string key;
  Fields fields;
  Words remove;
  int64_t ttlMs = 0, ifVersion = 0;
};
Answer<int64_t> SetRecord(LoadedModule& module, const WideWrite& write);
Answer<int64_t> UpdateRecord(LoadedModule& module, const WideWrite& write, Done done = nullptr);
Answer<WideRecord> GetRecord(LoadedModule& module, const std::string& key, const Words& only = {});
Answer<std::vector<WideRecord>> GetRecords(LoadedModule& module, const Words& keys, const Words& only = {});
Answer<bool> DelRecord(LoadedModule& module, const std::string& key);

struct Alerts {
  Words alerts;  // "site kind serial channel"
  int64_t checkedAtMs = 0;
  std::string nextCursor;
};
// Tells whether a check was queued.
Answer<bool> CheckHealth(LoadedModule& module, const std::string& site,
                         const std::vector<Easy_ExpectedCamera>& cameras,
                         Easy_CheckHealth_Params params = {});
Answer<Alerts> ListAlerts(LoadedModule& module, const std::string& site = "", const std::string& cursor = "");

}  // namespace easy::test
