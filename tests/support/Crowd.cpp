#include "tests/support/Crowd.h"

#include <fmt/core.h>

#include "tests/support/Asking.h"

namespace easy::test {
namespace {

WideRecord CopyRecord(const Easy_WideRecord& record) {
  return {Copy(record.key), record.version,
          CopyEach<Easy_RecordField>(record.fields, [](const Easy_RecordField& field) {
            return std::pair(Copy(field.name), Copy(field.value));
          })};
}

Answer<int64_t> Write(LoadedModule& module, QTSS_Role role, const WideWrite& write, Done done) {
  std::vector<Easy_RecordField> fields;
  for (const auto& [name, value] : write.fields) fields.push_back({Text(name), Text(value)});
  const auto remove = TextsOf(write.remove);
  return Ask<Easy_WriteRecord_Result>(
      module, role,
      Easy_WriteRecord_Params{0, Text(write.key), List(fields), write.ttlMs, write.ifVersion, List(remove)},
      &Easy_WriteRecord_Result::version, std::move(done));
}

}  // namespace

Answer<Easy_RateLimit_Result> RateLimit(LoadedModule& module, const std::string& key, int64_t limit,
                                        int64_t windowMs, Done done) {
  return Ask<Easy_RateLimit_Result>(module, Easy_RateLimit_Role,
                                    Easy_RateLimit_Params{0, Text(key), limit, windowMs}, std::identity(),
                                    std::move(done));
}

Answer<Page> GetPage(LoadedModule& module, const std::string& key, Easy_GetPage_Params params, Done done) {
  params.key = Text(key);
  if (params.build_ms == 0) params.build_ms = 600'000;
  if (params.wait_ms == 0) params.wait_ms = 60'000;
  const auto own = [](const Easy_Page& page) {
    return Page{Copy(page.status), Copy(page.body), Copy(page.lease), page.degraded};
  };
  return Ask<Easy_Page>(module, Easy_GetPage_Role, params, own, std::move(done));
}

Answer<Easy_PutPage_Result> PutPage(LoadedModule& module, const std::string& key, const std::string& body,
                                    const std::string& lease, int64_t ttlMs, int64_t staleMs) {
  return Ask<Easy_PutPage_Result>(module, Easy_PutPage_Role,
                                  Easy_PutPage_Params{0, Text(key), Text(body), ttlMs, staleMs, Text(lease)});
}

Outcome AbandonPage(LoadedModule& module, const std::string& key, const std::string& lease) {
  const Easy_AbandonPage_Params params{sizeof params, Text(key), Text(lease)};
  return module.Call(Easy_AbandonPage_Role, &params);
}

Outcome InvalidatePage(LoadedModule& module, const std::string& key) {
  const Easy_InvalidatePage_Params params{sizeof params, Text(key)};
  return module.Call(Easy_InvalidatePage_Role, &params);
}

Outcome RecordDuration(LoadedModule& module, const std::string& board, const std::string& name, int64_t ms,
                       Done done) {
  const Easy_RecordDuration_Params params{sizeof params, Text(board), Text(name), ms};
  return module.Call(Easy_RecordDuration_Role, &params, std::move(done));
}

Answer<Ranking> ListSlowest(LoadedModule& module, const std::string& board, Easy_ListSlowest_Params params) {
  params.board = Text(board);
  return Ask<Easy_ListSlowest_Result>(module, Easy_ListSlowest_Role, params, [](const auto& ranking) {
    const auto own = [](const Easy_Duration& entry) {
      return fmt::format("{} {}", View(entry.name), entry.duration_ms);
    };
    return Ranking{CopyEach<Easy_Duration>(ranking.entries, own), ranking.total};
  });
}

Outcome RecordCall(LoadedModule& module, const std::string& api, const std::string& client,
                   int64_t durationUs, bool failed, bool cached) {
  const Easy_RecordCall_Params params{sizeof params, Text(api), Text(client), durationUs, failed, cached};
  return module.Call(Easy_RecordCall_Role, &params);
}

Answer<Words> ListCallStats(LoadedModule& module, const std::string& order) {
  return Ask<Easy_ListCallStats_Result>(
      module, Easy_ListCallStats_Role, Easy_ListCallStats_Params{0, Text(order)}, [](const auto& list) {
        return CopyEach<Easy_CallStats>(list.apis, [](const Easy_CallStats& api) {
          return fmt::format("{} {} {} {} {}", View(api.api), api.successes, api.failures, api.cache_hits,
                             api.slow);
        });
      });
}

Answer<Words> ListLatestCalls(LoadedModule& module, const std::string& api) {
  return Ask<Easy_ListLatestCalls_Result>(
      module, Easy_ListLatestCalls_Role, Easy_ListLatestCalls_Params{0, Text(api)}, [](const auto& list) {
        return CopyEach<Easy_LatestCall>(list.calls, [](const Easy_LatestCall& call) {
          return fmt::format("{} {}", View(call.client), call.duration_us);
        });
      });
}

Answer<int64_t> SetRecord(LoadedModule& module, const WideWrite& write) {
  return Write(module, Easy_SetRecord_Role, write, nullptr);
}

Answer<int64_t> UpdateRecord(LoadedModule& module, const WideWrite& write, Done done) {
  return Write(module, Easy_UpdateRecord_Role, write, std::move(done));
}

Answer<WideRecord> GetRecord(LoadedModule& module, const std::string& key, const Words& only) {
  const auto names = TextsOf(only);
  return Ask<Easy_WideRecord>(module, Easy_GetRecord_Role, Easy_GetRecord_Params{0, Text(key), List(names)},
                              CopyRecord);
}

Answer<std::vector<WideRecord>> GetRecords(LoadedModule& module, const Words& keys, const Words& only) {
  const auto records = TextsOf(keys);
  const auto names = TextsOf(only);
  return Ask<Easy_GetRecords_Result>(
      module, Easy_GetRecords_Role, Easy_GetRecords_Params{0, List(records), List(names)},
      [](const auto& list) { return CopyEach<Easy_WideRecord>(list.records, CopyRecord); });
}

Answer<bool> DelRecord(LoadedModule& module, const std::string& key) {
  return Ask<Easy_DelRecord_Result>(module, Easy_DelRecord_Role, Easy_DelRecord_Params{0, Text(key)},
                                    &Easy_DelRecord_Result::removed);
}

Answer<bool> CheckHealth(LoadedModule& module, const std::string& site,
                         const std::vector<Easy_ExpectedCamera>& cameras, Easy_CheckHealth_Params params) {
  params.site = Text(site);
  params.cameras = List(cameras);
  return Ask<Easy_CheckHealth_Result>(module, Easy_CheckHealth_Role, params,
                                      &Easy_CheckHealth_Result::queued);
}

Answer<Alerts> ListAlerts(LoadedModule& module, const std::string& site, const std::string& cursor) {
  return Ask<Easy_ListAlerts_Result>(
      module, Easy_ListAlerts_Role, Easy_ListAlerts_Params{0, Text(site), Text(cursor)},
      [](const auto& page) {
        const auto own = [](const Easy_Alert& alert) {
          return fmt::format("{} {} {} {}", View(alert.site), View(alert.kind), View(alert.serial),
                             alert.channel);
        };
        return Alerts{CopyEach<Easy_Alert>(page.alerts, own), page.checked_at_ms, Copy(page.next_cursor)};
      });
}

}  // namespace easy::test
