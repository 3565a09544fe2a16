#include "streaming_stub/host/Module.h"

#include <dlfcn.h>

#include <filesystem>

#include "EasyViews.h"
#include "os/ConfigText.h"

namespace easy::stub {
namespace {

std::string ModulePath() {
  std::error_code ignored;  // dlopen reports the path that comes of it
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", ignored);
  return program.parent_path().parent_path() / EASY_MODULE_DIR / "EasyRedisModule.so";
}

QTSS_Prefs_Params PrefsOf(const Settings& settings) {
  return {.size = sizeof(QTSS_Prefs_Params),
          .yaml = Text(settings.yaml),
          .section = Text(kModuleSection),
          .file = Text(settings.file)};
}

void Complete(void* context, const Easy_Outcome* outcome) {
  const std::unique_ptr<Module::Completion> done(static_cast<Module::Completion*>(context));
  (*done)(*outcome);
}

}  // namespace

Result<std::unique_ptr<Module>> Module::Load() {
  const auto failure = [](std::string_view cause) {
    return Status(Status::kFailed,
                  fmt::format("cannot load the module: {}; install it together with this program", cause));
  };
  // Never closed: the role descriptions are used to the end.
  void* library = dlopen(ModulePath().c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, "EasyRedisModule_Main") : nullptr;
  if (entry == nullptr) return failure(dlerror());

  std::unique_ptr<Module> module(new Module);
  module->fHost = {
      .size = sizeof(Easy_Host),
      .version = EASY_ABI_VERSION,
      .context = module.get(),
      .log = [](void*, int32_t level,
                Easy_Text message) { LogLine(static_cast<LogLevel>(level), View(message)); },
      .notify = [](void* self, QTSS_Role notice,
                   const void* params) { static_cast<Module*>(self)->fOnNotice(notice, params); }};
  const QTSS_Error error = reinterpret_cast<Easy_ModuleMain>(entry)(&module->fHost, &module->fModule);
  if (error == QTSS_WrongVersion || (error == QTSS_NoErr && module->fModule.size < sizeof(Easy_Module))) {
    return failure("it is of another version");
  }
  if (error != QTSS_NoErr) return failure("it could not start");
  module->Dispatch(QTSS_Register_Role, nullptr, [&info = module->fInfo](const Easy_Outcome& outcome) {
    if (outcome.error == QTSS_NoErr) info = ResultOf<QTSS_Register_Result>(outcome);
  });
  if (module->Roles().empty()) return failure("it describes no roles");
  return module;
}

Module::~Module() {
  if (fModule.instance != nullptr) fModule.release(fModule.instance);
}

Result<const Easy_RoleInfo*> Module::FindRole(std::string_view name) const {
  for (const Easy_RoleInfo* role : Roles()) {
    if (name == role->name) return role;
  }
  std::vector<std::string> names;
  for (const Easy_RoleInfo* role : Roles()) names.emplace_back(role->name);
  return Status(Status::kNotFound, "there is no such role; " + SuggestName(name, names));
}

Result<ModulePrefs> Module::CheckPrefs(const Settings& settings) const {
  const QTSS_Prefs_Params prefs = PrefsOf(settings);
  return CallWithPrefs(Easy_CheckPrefs_Role, &prefs);
}

Result<ModulePrefs> Module::Initialize(const Settings& settings, const Endpoint& node,
                                       std::string_view redisUrl, const StableBases& bases,
                                       NoticeHandler onNotice) {
  fOnNotice = std::move(onNotice);
  const QTSS_Prefs_Params prefs = PrefsOf(settings);
  const QTSS_Initialize_Params params{.size = sizeof params,
                                      .prefs = &prefs,
                                      .ip = Text(node.host),
                                      .port = node.port,
                                      .state_dir = Text(settings.stateDir),
                                      .redis_url = Text(redisUrl),
                                      .rtsp_url = Text(bases.rtsp),
                                      .hls_url = Text(bases.hls)};
  return CallWithPrefs(QTSS_Initialize_Role, &params);
}

Result<ModulePrefs> Module::RereadPrefs(const Settings& settings) const {
  const QTSS_Prefs_Params prefs = PrefsOf(settings);
  return CallWithPrefs(QTSS_RereadPrefs_Role, &prefs);
}

void Module::Shutdown() const { Dispatch(QTSS_Shutdown_Role, nullptr); }

void Module::Dispatch(QTSS_Role role, const void* params, Completion done) const {
  if (!done) return fModule.dispatch(fModule.instance, role, params, nullptr, nullptr);
  fModule.dispatch(fModule.instance, role, params, Complete, new Completion(std::move(done)));
}

void Module::DispatchFor(std::string_view client, QTSS_Role role, const void* params, Completion done) const {
  fModule.dispatch_for(fModule.instance, Text(client), role, params, Complete,
                       new Completion(std::move(done)));
}

void Module::RecordCall(std::string_view api, std::string_view client, TimePoint began, Ending ending) const {
  const auto duration = std::chrono::duration_cast<std::chrono::microseconds>(Now() - began);
  const Easy_RecordCall_Params call{sizeof call,      Text(api),         Text(client),
                                    duration.count(), ending == kFailed, ending == kCached};
  Dispatch(Easy_RecordCall_Role, &call);
}

void Module::Call(QTSS_Role role, const void* params, Completion done) const {
  fModule.call(fModule.instance, role, params, Complete, new Completion(std::move(done)));
}

// A lifecycle role has ended when its dispatch returns.
Result<ModulePrefs> Module::CallWithPrefs(QTSS_Role role, const void* params) const {
  Result<ModulePrefs> prefs = ModulePrefs();
  Dispatch(role, params, [&prefs](const Easy_Outcome& outcome) {
    if (outcome.error != QTSS_NoErr) {
      prefs = Status(outcome.error == QTSS_BadArgument ? Status::kInvalid : Status::kFailed,
                     std::string(View(outcome.message)));
      return;
    }
    const auto& result = ResultOf<QTSS_Prefs_Result>(outcome);
    *prefs = {result.names_redis, Milliseconds(result.ttl_interval_ms),
              std::string(View(result.needs_restart))};
  });
  return prefs;
}

}  // namespace easy::stub
