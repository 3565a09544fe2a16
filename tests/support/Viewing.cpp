#include "tests/support/Viewing.h"

#include "tests/support/Ledger.h"

namespace easy::test {
namespace {

std::string Own(Easy_Text text) { return std::string(View(text)); }

}  // namespace

Outcome CallAndTake(LoadedModule& module, QTSS_Role role, const void* params,
                    const std::function<void(const void*)>& take) {
  Ledger ledger;
  module.Dispatch(role, params, ledger.Next(take));
  return ledger.Await().front();
}

Answer<Pass> IssueToken(LoadedModule& module, const std::string& viewer, const std::string& serial,
                        int64_t ttlMs) {
  const Easy_IssueToken_Params params{sizeof params, Text(serial), 1, Text(viewer), ttlMs};
  Pass pass;
  const Outcome outcome = CallAndTake(module, Easy_IssueToken_Role, &params, [&](const void* result) {
    const auto& issued = *static_cast<const Easy_IssueToken_Result*>(result);
    pass = {Own(issued.token), Own(issued.rtsp_url), Own(issued.hls_url)};
  });
  return {outcome, pass};
}

Verdict CheckToken(LoadedModule& module, const std::string& token, const std::string& serial,
                   const std::string& view, bool playing) {
  const Easy_CheckToken_Params params{sizeof params, Text(token), Text(serial), 1, Text(view), playing};
  Verdict verdict;
  CallAndTake(module, Easy_CheckToken_Role, &params, [&](const void* result) {
    const auto& checked = *static_cast<const Easy_CheckToken_Result*>(result);
    verdict = {checked.allowed, Own(checked.viewer), Own(checked.reason), checked.streams};
  });
  return verdict;
}

Outcome EndView(LoadedModule& module, const std::string& viewer, const std::string& view) {
  const Easy_EndView_Params params{sizeof params, Text(viewer), Text(view)};
  return module.Call(Easy_EndView_Role, &params);
}

Outcome RevokeViewer(LoadedModule& module, const std::string& viewer, bool lift) {
  const Easy_RevokeViewer_Params params{sizeof params, Text(viewer), lift};
  return module.Call(Easy_RevokeViewer_Role, &params);
}

ViewPage ListViews(LoadedModule& module, const std::string& viewer, const std::string& cursor,
                   int64_t limit) {
  const Easy_ListViews_Params params{sizeof params, Text(viewer), {}, Text(cursor), limit};
  ViewPage page;
  CallAndTake(module, Easy_ListViews_Role, &params, [&](const void* result) {
    const auto& listed = *static_cast<const Easy_ListViews_Result*>(result);
    for (size_t index = 0; index < listed.views.count; ++index) {
      const auto& view = At<Easy_View>(listed.views, index);
      page.views.push_back(Own(view.viewer) + " " + Own(view.serial) + "/" + std::to_string(view.channel));
    }
    page.nextCursor = Own(listed.next_cursor);
  });
  return page;
}

Outcome Push(LoadedModule& module, QTSS_Role role, const std::string& from, int64_t port) {
  const Easy_Push_Params params{sizeof params, Text("cam"), 1, Text(from), Text("192.0.2.1"), port};
  return module.Call(role, &params);
}

}  // namespace easy::test
