#include "streaming_stub/dashboard/Dashboard.h"

#include <event2/http.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "DashboardFiles.h"
#include "os/Secret.h"
#include "os/Text.h"
#include "os/Url.h"

namespace easy::stub {
namespace {

constexpr std::string_view kPrefix = "/dashboard/";
constexpr std::string_view kCallPrefix = "call/";

constexpr auto kRoles = std::to_array<std::string_view>(
    {"GetStatus", "GetMetrics", "ListControlNodes", "ListDevices", "GetDevice", "ListMediaNodes",
     "DrainMediaNode", "ListStreams", "ListViews", "IssueToken", "ListAlerts", "ListCallStats",
     "ListLatestCalls", "ListSlowest", "ListRounds"});

using Header = std::pair<const char*, const char*>;
constexpr auto kHeaders = std::to_array<Header>(
    {{"Content-Security-Policy",
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
      "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"},
     {"X-Content-Type-Options", "nosniff"},
     {"Referrer-Policy", "no-referrer"},
     {"Cache-Control", "no-store"}});

std::string TypeOf(std::string_view file) {
  if (file.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (file.ends_with(".css")) return "text/css; charset=utf-8";
  return file.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

std::chrono::sys_seconds WallNow() {
  return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
}

// systemd names the stream that it has connected to the journal.
bool IsOutputTheJournal() {
  const char* journal = std::getenv("JOURNAL_STREAM");
  struct stat output {};
  return journal != nullptr && fstat(STDOUT_FILENO, &output) == 0 &&
         journal == fmt::format("{}:{}", output.st_dev, output.st_ino);
}

}  // namespace

Dashboard::Dashboard(HttpApi& api, const Module& module, SnapshotStore& snapshots)
    : fApi(api), fModule(module), fSnapshots(snapshots) {
  for (const std::string_view path : {std::string_view("/"), kPrefix}) {
    api.ServeWithoutToken(std::string(path), [this](evhttp_request* request) { Route(request); });
  }
}

void Dashboard::Announce(const Endpoint& address) {
  std::string line = fmt::format("Dashboard: http://{}/", address.ToString());
  if (!IsOutputTheJournal()) {
    fTokenOfCode = fApi.Token();
    line += fmt::format("#code={} (signs in once, within {} minutes)", fCode.Renew(Now()),
                        SignInCode::kLife.count());
  }
  std::puts(line.c_str());
  std::fflush(stdout);
}

void Dashboard::Route(evhttp_request* request) {
  for (const auto& [name, value] : kHeaders) {
    evhttp_add_header(evhttp_request_get_output_headers(request), name, value);
  }
  const std::string_view path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
  const std::string_view name = path == "/" ? "index.html" : path.substr(kPrefix.size());
  if (const auto* file = std::ranges::find(kDashboardFiles, name, &DashboardFile::name);
      file != std::end(kDashboardFiles)) {
    if (!HttpApi::TakesMethod(request, "GET")) return;
    return HttpApi::Send(request, {HTTP_OK, std::string(file->text), "Content-Type", TypeOf(name)});
  }
  const std::string_view credential = HttpApi::CredentialOf(request);
  if (name == "session") return StartSession(request, credential);
  if (!IsSessionKey(credential, fApi.Token(), WallNow())) return fApi.TurnAway(request);
  if (name.starts_with(kCallPrefix)) return CallRole(request, name.substr(kCallPrefix.size()));
  if (name == "snapshot") return SendSnapshot(request);
  HttpApi::Refuse(request, kNoSuchThing, "the dashboard has no such path");
}

void Dashboard::StartSession(evhttp_request* request, std::string_view credential) {
  if (!HttpApi::TakesMethod(request, "POST")) return;
  const bool isCode = fTokenOfCode == fApi.Token() && fCode.Spend(credential, Now());
  if (!isCode && !IsSecret(credential, fApi.Token())) return fApi.TurnAway(request);
  HttpApi::Send(request,
                {HTTP_OK, fmt::format("{{\"key\":\"{}\"}}\n", MakeSessionKey(fApi.Token(), WallNow()))});
}

void Dashboard::CallRole(evhttp_request* request, std::string_view name) {
  const Result<const Easy_RoleInfo*> role = fModule.FindRole(name);
  if (!role.Ok() || std::ranges::find(kRoles, name) == kRoles.end()) {
    return HttpApi::Refuse(request, kNoSuchThing, "a dashboard session opens no such role");
  }
  // A session may not watch in a parent's name, nor for longer than the usual hour.
  const Json ownPass = {{"viewer", "dashboard"}, {"ttl_ms", Milliseconds(std::chrono::hours(1)).count()}};
  fApi.CallRole(request, **role, (*role)->read_only ? EASY_UNCOUNTED : 0,
                name == "IssueToken" ? &ownPass : nullptr);
}

// A channel without a picture is nothing unusual, so that is 204 and not an error.
void Dashboard::SendSnapshot(evhttp_request* request) {
  if (!HttpApi::TakesMethod(request, "GET")) return;
  const NamedTexts fields = ParseQuery(HttpApi::QueryOf(request));
  const bool isNamed = fields.size() == 2 && fields[0].first == "serial" && fields[1].first == "channel";
  const std::optional<int64_t> channel = isNamed ? ParseInteger(fields[1].second) : std::nullopt;
  if (!channel) {
    return HttpApi::Refuse(request, kBadInput, "the query must be serial=TEXT&channel=NUMBER");
  }
  fSnapshots.Load(fields[0].second, *channel, [&api = fApi, request](Result<std::string> picture) {
    api.SendFromAnyThread(
        request, picture.Ok() ? HttpApi::Reply{HTTP_OK, std::move(*picture), "Content-Type", "image/jpeg"}
                              : HttpApi::Reply{HTTP_NOCONTENT});
  });
}

}  // namespace easy::stub
