#include "streaming_stub/host/Server.h"

#include <fmt/format.h>

#include <csignal>

#include "streaming_stub/host/Address.h"
#include "streaming_stub/host/StateFolder.h"

namespace easy::stub {
namespace {

// After the module has completed its last calls, their replies have this long to leave.
constexpr Milliseconds kFarewell{50};

}  // namespace

Server::Server(Settings settings, Module& module)
    : fSettings(std::move(settings)),
      fModule(module),
      fSignals(fThread, [this](int number) { number == SIGHUP ? Reload() : Stop(); }),
      fKeeper(fThread, [this] { return KeepAlive(); }) {}

Server::~Server() {
  fIsStopping = true;
  fModule.Shutdown();
}

Status Server::Serve(const ModulePrefs& prefs) {
  RaiseDescriptorLimit();
  fTtlInterval = prefs.ttlInterval;
  if (Status started = Start(!prefs.namesRedis); !started.Ok()) return started;
  fKeeper.Wake();
  fReader.Start("easy-reload");
  fThread.Loop();
  return {};
}

Status Server::Start(bool needsRedis) {
  Result<FileDescriptor> lock = ClaimStateFolder(fSettings.stateDir);
  if (!lock.Ok()) return lock.GetStatus();
  fStateLock = std::move(*lock);
  const Result<std::string> token = FindOrMakeApiToken(fSettings);
  if (!token.Ok()) return token.GetStatus();

  Result<Listener> api = Listener::Open(fThread, fSettings.apiListen, "api.listen");
  if (!api.Ok()) return api.GetStatus();
  Result<Listener> link = Listener::Open(fThread, fSettings.linkListen, "device_link.listen");
  if (!link.Ok()) return link.GetStatus();
  const Endpoint apiAddress = api->bound;
  const Endpoint linkAddress = link->bound;
  fThrottle.Configure(fSettings.rateLimits);
  fApi = std::make_unique<HttpApi>(fThread, fModule, fThrottle, std::move(*api), *token);
  fApi->SetSitePage(fSettings.sitePage);
  fLink = std::make_unique<DeviceLink>(fThread, fModule, fThrottle, std::move(*link),
                                       fSettings.stateDir + "/snapshots");
  fLink->Configure(fSettings.linkRules, *token);
  fVideo = std::make_unique<Video>(fThread, fModule, fThrottle, *fApi);
  fDashboard = std::make_unique<Dashboard>(*fApi, fModule, fLink->Snapshots());
  const Result<NodeKeys> keys = NodeKeys::Load(fSettings);

  Status status = keys.Ok() ? fVideo->Listen(fSettings) : keys.GetStatus();
  if (status.Ok()) status = NoteAddress(fSettings.stateDir, "api.listen", apiAddress);
  if (status.Ok()) status = StartModule(needsRedis, linkAddress.port);
  if (status.Ok()) status = NoteAddress(fSettings.stateDir, "device_link.listen", linkAddress);
  if (!status.Ok()) return status;
  fLink->Start();
  fVideo->Configure(fSettings.video, *keys, fTtlInterval);
  fDashboard->Announce(
      {IsWildcard(apiAddress.host) ? fSettings.advertise : apiAddress.host, apiAddress.port});
  Log(LogLevel::kInfo, "serving devices and EasyCMS's apps on {}", linkAddress.ToString());
  Log(LogLevel::kInfo, "serving the API on http://{}, with the token in {}", apiAddress.ToString(),
      fSettings.apiToken.empty() ? TokenFile(fSettings.stateDir) : "api.token");
  return {};
}

Status Server::StartModule(bool needsRedis, uint16_t linkPort) {
  if (needsRedis) {
    const std::string folder = fSettings.stateDir + "/redis";
    Result<std::unique_ptr<PrivateRedis>> redis = PrivateRedis::Start(fThread, folder);
    if (!redis.Ok()) return redis.GetStatus();
    fRedis = std::move(*redis);
    Log(LogLevel::kInfo, "no Redis is named, so a private one is running in {}", folder);
  }
  if (fSettings.linkAdvertisePort != 0) linkPort = static_cast<uint16_t>(fSettings.linkAdvertisePort);
  const auto onNotice = [this](QTSS_Role notice, const void* params) { fLink->OnNotice(notice, params); };
  const Result<StableBases> bases = Video::Bases(fSettings);
  if (!bases.Ok()) return bases.GetStatus();
  return fModule
      .Initialize(fSettings, {fSettings.advertise, linkPort}, fRedis ? fRedis->Url() : "", *bases, onNotice)
      .GetStatus();
}

// Changes nothing unless all of it is good.
Result<Server::Reloaded> Server::Reread() const {
  Result<Settings> settings = Settings::Load(fSettings.file);
  if (!settings.Ok()) return settings.GetStatus();
  settings->stateDir = fSettings.stateDir;
  const Result<std::string> token = FindOrMakeApiToken(*settings);
  if (!token.Ok()) return token.GetStatus();
  const Result<NodeKeys> keys = NodeKeys::Load(*settings);
  if (!keys.Ok()) return keys.GetStatus();
  const Result<ModulePrefs> prefs = fModule.RereadPrefs(*settings);
  if (!prefs.Ok()) return prefs.GetStatus();
  return Reloaded{std::move(*settings), *token, *keys, *prefs};
}

void Server::Apply(const Reloaded& reloaded) {
  const auto& [settings, token, keys, prefs] = reloaded;
  fThrottle.Configure(settings.rateLimits);
  fApi->SetToken(token);
  fApi->SetSitePage(settings.sitePage);
  fLink->Configure(settings.linkRules, token);
  fTtlInterval = prefs.ttlInterval;
  if (const Status listening = fVideo->Listen(settings); !listening.Ok())
    LogLine(LogLevel::kError, listening.Message());
  fVideo->Configure(settings.video, keys, fTtlInterval);
  fKeeper.Wake();
  ConfigureLog(settings.log);

  std::vector<std::string> waiting = fSettings.NeedingRestart(settings);
  if (!prefs.needsRestart.empty()) waiting.push_back(prefs.needsRestart);
  if (!waiting.empty()) Log(LogLevel::kWarning, "these changes need a restart: {}", fmt::join(waiting, ", "));
  Log(LogLevel::kInfo, "reloaded {}",
      fSettings.file.empty() ? TokenFile(fSettings.stateDir) : fSettings.file);
}

void Server::Reload() {
  if (fIsStopping) return;
  fReader.Post([this] {
    fThread.Post([this, reloaded = Reread()] {
      if (fIsStopping) return;
      if (reloaded.Ok()) return Apply(*reloaded);
      Log(LogLevel::kError, "the old settings stay: {}", reloaded.GetStatus().Message());
    });
  });
}

void Server::Stop() {
  if (fIsStopping) return;
  LogLine(LogLevel::kInfo, "stopping");
  fModule.Shutdown();
  fIsStopping = true;
  fKeeper.Wake();
}

TimePoint Server::KeepAlive() {
  if (fIsStopping) {
    // The farewell begins here, so that the sockets get a turn however late this runs.
    if (fStopAt && Now() >= *fStopAt) fThread.Stop();
    fStopAt = fStopAt.value_or(Now() + kFarewell);
    return *fStopAt;
  }
  const Easy_TTL_Params params{sizeof params, static_cast<int64_t>(fLink->Connections())};
  fModule.Dispatch(Easy_RedisTTL_Role, &params);
  return Now() + fTtlInterval;
}

}  // namespace easy::stub
