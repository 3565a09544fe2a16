#include "tests/support/LoadedModule.h"

#include <dlfcn.h>

#include <memory>

#include "tests/support/Eventually.h"
#include "tests/support/Paths.h"

namespace easy::test {
namespace {

QTSS_Prefs_Params PrefsParams(const std::string& yaml) {
  return {.size = sizeof(QTSS_Prefs_Params), .yaml = Text(yaml), .file = Text("module.yaml")};
}

}  // namespace

std::string RedisYaml(const std::string& url, const std::string& moreKeys) {
  return "redis: {url: \"" + url + "\"" + (moreKeys.empty() ? "" : ", " + moreKeys) + "}\n";
}

LoadedModule::LoadedModule()
    : fLibrary(dlopen(ModulePath().c_str(), RTLD_NOW)),
      fHost{sizeof(Easy_Host), EASY_ABI_VERSION, this, OnLog, OnNotice} {
  if (fLibrary == nullptr) throw std::runtime_error(dlerror());
  const auto entry = reinterpret_cast<Easy_ModuleMain>(dlsym(fLibrary, "EasyRedisModule_Main"));
  if (entry == nullptr || entry(&fHost, &fModule) != QTSS_NoErr) {
    throw std::runtime_error(ModulePath() + " gave no instance");
  }
}

LoadedModule::LoadedModule(const std::string& yaml, const HostOptions& options) : LoadedModule() {
  if (const Outcome outcome = Initialize(yaml, options); !outcome.Ok())
    throw std::runtime_error(outcome.message);
}

LoadedModule::~LoadedModule() {
  StopTimer();
  fModule.release(fModule.instance);
  dlclose(fLibrary);
}

Answer<Prefs> LoadedModule::Initialize(const std::string& yaml, const HostOptions& options) {
  const QTSS_Prefs_Params prefs = PrefsParams(yaml);
  const QTSS_Initialize_Params params{
      sizeof params, &prefs, Text(options.ip), options.port, Text(options.stateDir), Text(options.redisUrl)};
  Answer<Prefs> answer = Ask<QTSS_Prefs_Result>(QTSS_Initialize_Role, &params);
  if (answer.Ok() && options.timer) {
    fTimerMs = answer->ttlIntervalMs;
    fTimer = std::thread([this] { RunTimer(); });
  }
  return answer;
}

Answer<Prefs> LoadedModule::SendPrefs(QTSS_Role role, const std::string& yaml) {
  const QTSS_Prefs_Params params = PrefsParams(yaml);
  Answer<Prefs> answer = Ask<QTSS_Prefs_Result>(role, &params);
  const std::lock_guard lock(fMutex);
  if (answer.Ok() && role == QTSS_RereadPrefs_Role && fTimerMs != 0) fTimerMs = answer->ttlIntervalMs;
  fTimerChanged.notify_all();
  return answer;
}

Outcome LoadedModule::Shutdown() {
  StopTimer();
  return Call(QTSS_Shutdown_Role, nullptr);
}

void LoadedModule::RunTimer() {
  std::unique_lock lock(fMutex);
  while (fTimerMs != 0) {
    if (fTimerChanged.wait_for(lock, Milliseconds(fTimerMs)) != std::cv_status::timeout) continue;
    lock.unlock();
    fModule.dispatch(fModule.instance, Easy_RedisTTL_Role, nullptr, nullptr, nullptr);
    lock.lock();
  }
}

void LoadedModule::StopTimer() {
  {
    const std::lock_guard lock(fMutex);
    fTimerMs = 0;
    fTimerChanged.notify_all();
  }
  if (fTimer.joinable()) fTimer.join();
}

void LoadedModule::AwaitReady() {
  if (!Eventually([this] { return GetStatus().ready && TTL().Ok(); })) {
    throw std::runtime_error("the module is not ready: " + GetStatus().reason + " / " + TTL().message);
  }
}

void LoadedModule::Dispatch(QTSS_Role role, const void* params, Done done) {
  const Easy_Completion finish = [](void* context, const Easy_Outcome* outcome) {
    const std::unique_ptr<Done> callback(static_cast<Done*>(context));
    (*callback)(*outcome);
  };
  fModule.dispatch(fModule.instance, role, params, finish, new Done(std::move(done)));
}

Outcome LoadedModule::Call(QTSS_Role role, const void* params, Done done) {
  return Send(role, params, std::move(done), [](const void*) {});
}

Outcome LoadedModule::Send(QTSS_Role role, const void* params, Done done,
                           const std::function<void(const void*)>& take) {
  Outcome copy;
  if (done) {
    Dispatch(role, params, std::move(done));
    return copy;
  }
  done = [&](const Easy_Outcome& outcome) {
    copy.message = View(outcome.message);
    if (outcome.error == QTSS_NoErr) take(outcome.result);
  };
  const Easy_Completion finish = [](void* context, const Easy_Outcome* outcome) {
    (*static_cast<Done*>(context))(*outcome);
  };
  copy.error = fModule.call(fModule.instance, role, params, finish, &done);
  return copy;
}

Outcome LoadedModule::SetDevice(const Device& device, Done done) {
  std::vector<Easy_Channel> channels;
  for (const Channel& one : device.channels) channels.push_back({one.channel, Text(one.name), one.online});
  const Easy_DeviceInfo_Params params{sizeof params,     Text(device.serial),     Text(device.session),
                                      Text(device.type), Text(device.deviceType), Text(device.name),
                                      Text(device.tag),  List(channels)};
  return Call(Easy_RedisSetDevice_Role, &params, std::move(done));
}

Answer<bool> LoadedModule::DelDevice(const std::string& serial, const std::string& session, Done done) {
  const Easy_DeviceSession_Params params{sizeof params, Text(serial), Text(session)};
  return Ask<Easy_DelDevice_Result>(Easy_RedisDelDevice_Role, &params, std::move(done));
}

Answer<Device> LoadedModule::GetDevice(const std::string& serial, Done done) {
  const Easy_Serial_Params params{sizeof params, Text(serial)};
  return Ask<Easy_Device>(Easy_RedisGetDevice_Role, &params, std::move(done));
}

Answer<DevicePage> LoadedModule::ListDevices(const std::string& cursor, int64_t limit) {
  const Easy_ListDevices_Params params{sizeof params, Text(cursor), limit};
  return Ask<Easy_ListDevices_Result>(Easy_RedisListDevices_Role, &params);
}

Answer<ControlNode> LoadedModule::GetAssociatedCMS(const std::string& serial) {
  const Easy_Serial_Params params{sizeof params, Text(serial)};
  return Ask<Easy_GetAssociatedCMS_Result>(Easy_RedisGetAssociatedCMS_Role, &params);
}

Outcome LoadedModule::TTL(int64_t load) {
  const Easy_TTL_Params params{sizeof params, load};
  return Call(Easy_RedisTTL_Role, &params);
}

Answer<Route> LoadedModule::GetAssociatedDarwin(const std::string& serial, int64_t channel, Done done) {
  const QTSS_GetAssociatedDarwin_Params params{sizeof params, Text(serial), channel};
  return Ask<QTSS_GetAssociatedDarwin_Result>(Easy_RedisGetAssociatedDarwin_Role, &params, std::move(done));
}

Outcome LoadedModule::UpdateStreamInfo(const Stream& stream, Done done) {
  const Easy_StreamInfo_Params params{sizeof params,     Text(stream.serial), stream.channel,
                                      Text(stream.node), stream.live,         Text(stream.publisher),
                                      stream.bitrate,    stream.viewers};
  return Call(Easy_RedisUpdateStreamInfo_Role, &params, std::move(done));
}

Outcome LoadedModule::SetMediaNode(const MediaNode& node, Done done) {
  const Easy_MediaNode_Params params{sizeof params, Text(node.node), Text(node.ip),
                                     node.httpPort, node.rtspPort,   node.load,
                                     node.weight,   node.capacity,   Text(node.kind)};
  return Call(Easy_RedisSetMediaNode_Role, &params, std::move(done));
}

Answer<std::vector<MediaNode>> LoadedModule::ListMediaNodes() {
  return Ask<Easy_ListMediaNodes_Result>(Easy_RedisListMediaNodes_Role, nullptr);
}

Outcome LoadedModule::DrainMediaNode(const std::string& node, bool draining) {
  const Easy_DrainMediaNode_Params params{sizeof params, Text(node), draining};
  return Call(Easy_RedisDrainMediaNode_Role, &params);
}

Health LoadedModule::GetStatus() { return Ask<Easy_Status_Result>(Easy_RedisGetStatus_Role, nullptr).value; }

std::vector<std::string> LoadedModule::Log(int32_t leastLevel) const {
  const std::lock_guard lock(fMutex);
  std::vector<std::string> lines;
  for (const auto& [level, line] : fLog) {
    if (level >= leastLevel) lines.push_back(line);
  }
  return lines;
}

std::vector<std::string> LoadedModule::Superseded() const {
  const std::lock_guard lock(fMutex);
  return fSuperseded;
}

void LoadedModule::ForgetSuperseded() {
  const std::lock_guard lock(fMutex);
  std::vector<std::string>().swap(fSuperseded);
}

void LoadedModule::OnLog(void* self, int32_t level, Easy_Text message) {
  auto& host = *static_cast<LoadedModule*>(self);
  const std::lock_guard lock(host.fMutex);
  host.fLog.emplace_back(level, View(message));
}

void LoadedModule::OnNotice(void* self, QTSS_Role notice, const void* params) {
  if (notice != Easy_SessionSuperseded_Notice) return;
  const auto& lost = *static_cast<const Easy_DeviceSession_Params*>(params);
  auto& host = *static_cast<LoadedModule*>(self);
  const std::lock_guard lock(host.fMutex);
  host.fSuperseded.push_back(std::string(View(lost.serial)) + " " + std::string(View(lost.session)));
}

}  // namespace easy::test
