#include "tests/support/Viewing.h"

#include "tests/support/Asking.h"
#include "tests/support/Fleet.h"

namespace easy::test {

Answer<Pass> IssueToken(LoadedModule& module, const std::string& viewer, const std::string& serial,
                        int64_t ttlMs) {
  const Easy_IssueToken_Params params{sizeof params, Text(serial), 1, Text(viewer), ttlMs};
  return Ask<Easy_IssueToken_Result>(module, Easy_IssueToken_Role, params, [](const auto& issued) {
    return Pass{Copy(issued.token), Copy(issued.rtsp_url), Copy(issued.hls_url)};
  });
}

Verdict CheckToken(LoadedModule& module, const std::string& token, const std::string& serial,
                   const std::string& view, bool playing) {
  const Easy_CheckToken_Params params{sizeof params, Text(token), Text(serial), 1, Text(view), playing};
  const auto take = [](const Easy_CheckToken_Result& checked) {
    return Verdict{checked.allowed, Copy(checked.viewer), Copy(checked.reason), checked.streams};
  };
  return Ask<Easy_CheckToken_Result>(module, Easy_CheckToken_Role, params, take).value;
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
  const auto take = [](const Easy_ListViews_Result& page) {
    const auto describe = [](const Easy_View& view) {
      return Copy(view.viewer) + " " + Copy(view.serial) + "/" + std::to_string(view.channel);
    };
    return ViewPage{CopyEach<Easy_View>(page.views, describe), Copy(page.next_cursor)};
  };
  return Ask<Easy_ListViews_Result>(module, Easy_ListViews_Role, params, take).value;
}

Outcome Push(LoadedModule& module, QTSS_Role role, const std::string& from, int64_t port) {
  const Easy_Push_Params params{sizeof params, Text("cam"), 1, Text(from), Text("192.0.2.1"), port};
  // CheckPush gives Redis half a second, whatever the timeout.
  Outcome outcome;
  Await("an answer in time",
        [&] { return std::ranges::count(kLinkErrors, (outcome = module.Call(role, &params)).error) == 0; });
  return outcome;
}

}  // namespace easy::test
