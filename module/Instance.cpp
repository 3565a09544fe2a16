#include "module/Instance.h"

#include <fmt/format.h>

#include "module/core/Params.h"
#include "module/redis/RedisUrl.h"
#include "module/roles/Catalogue.h"
#include "module/roles/Features.h"
#include "os/Waiter.h"

namespace easy {

struct PrefsReport {
  bool namesRedis = false;
  Milliseconds nodeTtl{};
  std::string needsRestart;
};

namespace {

constexpr int kBeatsPerNodeTtl = 3;
// Shutdown gives calls this long to end by themselves. It then withdraws records for redis.timeout, within
// these bounds, and leaves the last events a moment to be written.
constexpr Milliseconds kDrainTime{400};
constexpr Milliseconds kLeastWithdrawal{1000};
constexpr Milliseconds kLongestWithdrawal{5000};
constexpr Milliseconds kLastWords{200};

// This many callers that wait at once keep the module's thread awake.
constexpr int kCrowd = 4;
constexpr std::chrono::microseconds kSpin{250};
constexpr int kMostSpinCredit = 16;
// The first spins after a rest tend to fail, until the scheduler has given the caller a core of its own.
constexpr int kSpinsOfATrial = 6;
constexpr int kCallsBetweenSpinTrials = 256;

// Its place in the catalogue, or the catalogue's size.
size_t FindRole(QTSS_Role code) {
  static_assert(kRoles.size() <= CallLog::kMaxRoles);
  return std::ranges::find(kRoles, code & ~EASY_UNCOUNTED, [](const Role* role) { return role->info.code; }) -
         kRoles.begin();
}

// Tells whether the call is still to complete.
bool Submit(Dispatcher& dispatcher, QTSS_Role code, size_t role, Easy_Text client, const void* params,
            const Responder& responder, Waiter* waiter = nullptr) {
  if ((code & EASY_UNCOUNTED) != 0) return dispatcher.Dispatch(*kRoles[role], params, responder, waiter);
  return dispatcher.DispatchCounted(*kRoles[role], role, client, params, responder, waiter);
}

QTSS_Register_Result Describe() {
  static const std::vector<const Easy_RoleInfo*> kListed = [] {
    std::vector<const Easy_RoleInfo*> listed;
    for (const Role* role : kRoles) {
      if (role->info.name != nullptr) listed.push_back(&role->info);
    }
    return listed;
  }();
  return {sizeof(QTSS_Register_Result), "EasyRedisModule", EASY_VERSION, kListed.data(), kListed.size()};
}

// `hostsUrl` counts where the settings name no Redis.
Result<Settings> ReadPrefs(const void* given, const std::string& hostsUrl, PrefsReport& report) {
  QTSS_Prefs_Params prefs;
  if (Status widened = Widen(given, &prefs, sizeof prefs); !widened.Ok()) return widened;
  Result<Settings> settings =
      Settings::Parse(View(prefs.yaml), View(prefs.file), prefs.line, View(prefs.section));
  if (!settings.Ok()) return settings;
  report = {settings->namesRedis, settings->nodeTtl};
  if (settings->namesRedis) return settings;
  const Status applied = ApplyRedisUrl(hostsUrl.empty() ? "redis://127.0.0.1" : hostsUrl, settings->redis);
  if (!applied.Ok()) return Status(Status::kInvalid, "redis_url " + applied.Message());
  return settings;
}

Result<Origin> Prepare(const QTSS_Initialize_Params& params, PrefsReport& report) {
  Result<Settings> settings = ReadPrefs(params.prefs, std::string(View(params.redis_url)), report);
  if (!settings.Ok()) return settings.GetStatus();
  if (params.port < 0 || params.port > UINT16_MAX || !IsUtf8(View(params.ip))) {
    return Status(Status::kInvalid, "ip must be text, and port from 0 to 65535");
  }
  Result<Identity> identity = Identity::Make(std::string(params.ip.size > 0 ? View(params.ip) : "127.0.0.1"),
                                             params.port, std::string(View(params.state_dir)));
  if (!identity.Ok()) return identity.GetStatus();
  if (Status keyed = identity->SetTokenKey(settings->tokenKey); !keyed.Ok()) return keyed;
  identity->rtspUrl = View(params.rtsp_url);
  identity->hlsUrl = View(params.hls_url);
  Origin origin{.settings = std::move(*settings), .identity = std::move(*identity)};
  if (!origin.settings.redis.useTls) return origin;
  Result<TlsClient> tls = TlsClient::Load(origin.settings.redis.tls);
  if (!tls.Ok()) return tls.GetStatus();
  origin.tls = std::move(*tls);
  return origin;
}

}  // namespace

Instance::Instance(const Easy_Host& host) : fHost(host) {
  fThread.PollWhile([this] { return fBlockedCallers.load(std::memory_order_relaxed) >= kCrowd; });
}

Instance::~Instance() { Shutdown(); }

void Instance::DispatchFor(Easy_Text client, QTSS_Role code, const void* params, const Responder& responder) {
  const size_t role = FindRole(code);
  if (role == kRoles.size()) return RunLifecycle(code, params, responder);
  if (Features* features = Running(responder)) {
    Submit(features->dispatcher, code, role, client, params, responder);
  }
}

// A lone caller spins, for as long as that has been paying. Several would only take each other's cores.
void Instance::CallAndWait(QTSS_Role code, const void* params, const Responder& responder) {
  if (fThread.IsCurrent())
    return responder.Fail(QTSS_WouldBlock, "a callback may dispatch, but may not wait");
  const size_t role = FindRole(code);
  if (role == kRoles.size()) return RunLifecycle(code, params, responder);
  Features* features = Running(responder);
  Waiter waiter;
  if (features == nullptr || !Submit(features->dispatcher, code, role, {}, params, responder, &waiter)) {
    return;
  }
  const int credit = fSpinCredit.load(std::memory_order_relaxed);
  const bool spins = fBlockedCallers++ == 0 && credit >= 0;
  const bool paid = waiter.Wait(spins ? kSpin : std::chrono::microseconds(0));
  --fBlockedCallers;
  if (credit < 0) {
    fSpinCredit.store(credit == -1 ? kSpinsOfATrial : credit + 1, std::memory_order_relaxed);
  } else if (spins) {
    fSpinCredit.store(paid         ? kMostSpinCredit
                      : credit > 0 ? credit - 1
                                   : -kCallsBetweenSpinTrials,
                      std::memory_order_relaxed);
  }
}

Features* Instance::Running(const Responder& responder) const {
  Features* features = fPublished.load(std::memory_order_acquire);
  if (features == nullptr) responder.Fail(QTSS_OutOfState, "the module is not running; Initialize starts it");
  return features;
}

void Instance::RunLifecycle(QTSS_Role code, const void* params, const Responder& responder) {
  if (code == QTSS_Register_Role) {
    const QTSS_Register_Result description = Describe();
    return responder.Succeed(&description);
  }
  PrefsReport report;
  Status status;
  if (code == Easy_CheckPrefs_Role) {
    status = ReadPrefs(params, "", report).GetStatus();
  } else if (code != QTSS_Initialize_Role && code != QTSS_RereadPrefs_Role && code != QTSS_Shutdown_Role) {
    return responder.Fail(QTSS_Unimplemented, fmt::format("there is no role with the code {:#010x}", code));
  } else if (fThread.IsCurrent()) {
    return responder.Fail(QTSS_WouldBlock, "a callback may not start, reconfigure or stop the module");
  } else {
    std::optional<OSMutexLocker> locker(fLifecycleMutex);
    if (fIsShutDown || (code == QTSS_Initialize_Role) != (fFeatures == nullptr)) {
      locker.reset();
      return responder.Fail(QTSS_OutOfState, "Initialize comes first and Shutdown last, each once");
    }
    if (code == QTSS_Initialize_Role) status = Initialize(params, report);
    if (code == QTSS_RereadPrefs_Role) status = RereadPrefs(params, report);
    if (code == QTSS_Shutdown_Role) Shutdown();
  }
  if (!status.Ok()) return responder.Fail(status);
  const QTSS_Prefs_Result result{sizeof result, report.namesRedis, report.nodeTtl.count() / kBeatsPerNodeTtl,
                                 Text(report.needsRestart)};
  responder.Succeed(code == QTSS_Shutdown_Role ? nullptr : &result);
}

Status Instance::Initialize(const void* params, PrefsReport& report) {
  QTSS_Initialize_Params whole;
  if (Status widened = Widen(params, &whole, sizeof whole); !widened.Ok()) return widened;
  Result<Origin> origin = Prepare(whole, report);
  if (!origin.Ok()) return origin.GetStatus();
  origin->log = [this](LogLevel level, std::string_view line) {
    if (fHost.log != nullptr) fHost.log(fHost.context, static_cast<int32_t>(level), Text(line));
  };
  if (fHost.notify != nullptr) origin->notify = std::bind_front(fHost.notify, fHost.context);
  fHostsRedisUrl = View(whole.redis_url);
  fStateLock = std::move(origin->identity.lock);
  fFeatures = std::make_unique<Features>(fThread, std::move(*origin));
  fFeatures->dispatcher.Dispatch(kTtlRole, nullptr, {});
  fThread.Start("easy-redis");
  fPublished = fFeatures.get();
  return {};
}

Status Instance::RereadPrefs(const void* params, PrefsReport& report) {
  const Result<Settings> next = ReadPrefs(params, fHostsRedisUrl, report);
  if (!next.Ok()) return next.GetStatus();
  // The files may have been renewed under their old names.
  const RedisOptions& inForce = fFeatures->settings.redis;
  const Result<TlsClient> tls = inForce.useTls ? TlsClient::Load(inForce.tls) : Status();
  fThread.Invoke([&] {
    if (tls.Ok()) fFeatures->redis.tls = *tls;
    report.needsRestart = fmt::format("{}", fmt::join(fFeatures->Reconfigure(*next), ", "));
  });
  return {};
}

void Instance::Shutdown() {
  if (fPublished == nullptr || std::exchange(fIsShutDown, true)) return;
  Features& features = *fFeatures;
  features.dispatcher.Close();
  fThread.Invoke([&features] { features.eventFeed.Close(); });
  const auto isIdle = [&features] { return features.dispatcher.Pending() == 0; };
  AwaitOnThread(kDrainTime, isIdle);
  const Milliseconds withdrawal =
      std::clamp(features.settings.redis.timeout, kLeastWithdrawal, kLongestWithdrawal);
  fThread.Invoke([&] { features.Withdraw(Now() + withdrawal); });
  AwaitOnThread(withdrawal + kLastWords, [&features] { return features.HasWithdrawn(); });
  fThread.Invoke([&features] { features.Disconnect(); });
  AwaitOnThread(std::chrono::minutes(2), isIdle);
  fThread.Invoke([] {});  // lets the killed handlers close their sockets
  fThread.Stop();
  features.router.Close();  // what was sent in the last moment must fail while its senders exist
  features.nodes.GetDrains().Close();
  features.access.Revoked().Close();
  fStateLock = {};
}

void Instance::AwaitOnThread(Milliseconds limit, const std::function<bool()>& isDone) {
  for (const TimePoint end = Now() + limit; Now() < end; std::this_thread::sleep_for(Milliseconds(1))) {
    bool done = false;
    fThread.Invoke([&] { done = isDone(); });
    if (done) return;
  }
}

}  // namespace easy
