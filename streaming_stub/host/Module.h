#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "EasyRedisModule.h"
#include "streaming_stub/host/Settings.h"

namespace easy::stub {

// What the module made of its settings.
struct ModulePrefs {
  bool namesRedis = false;
  Milliseconds ttlInterval{0};
  std::string needsRestart;
};

// What the module puts before a camera's path in the URLs that it gives to viewers.
struct StableBases {
  std::string rtsp;
  std::string hls;
};

// One instance of EasyRedisModule.so, found beside this program's own folder. Thread-safe.
class Module {
 public:
  // Both run on the caller's thread or the module's, and what they are given ends with them.
  using Completion = std::function<void(const Easy_Outcome&)>;
  using NoticeHandler = std::function<void(QTSS_Role notice, const void* params)>;

  static Result<std::unique_ptr<Module>> Load();
  ~Module();

  std::span<const Easy_RoleInfo* const> Roles() const { return {fInfo.roles, fInfo.role_count}; }
  std::string_view Version() const { return fInfo.version; }
  // The role of that name, or a message with the nearest name.
  Result<const Easy_RoleInfo*> FindRole(std::string_view name) const;

  Result<ModulePrefs> CheckPrefs(const Settings& settings) const;
  // `node` is how others reach this node, and `redisUrl` serves when the settings name no Redis.
  Result<ModulePrefs> Initialize(const Settings& settings, const Endpoint& node, std::string_view redisUrl,
                                 const StableBases& bases, NoticeHandler onNotice);
  Result<ModulePrefs> RereadPrefs(const Settings& settings) const;
  // Every call has completed when this returns.
  void Shutdown() const;

  // `done` may be empty.
  void Dispatch(QTSS_Role role, const void* params, Completion done = nullptr) const;
  // The same for a client, whose address the call statistics show.
  void DispatchFor(std::string_view client, QTSS_Role role, const void* params, Completion done) const;
  // Counts a call that the host has answered itself.
  enum Ending { kServed, kCached, kFailed };
  void RecordCall(std::string_view api, std::string_view client, TimePoint began, Ending ending) const;
  // The same, but returns once `done` has run. Not for an event thread.
  void Call(QTSS_Role role, const void* params, Completion done) const;

 private:
  Module() = default;
  Result<ModulePrefs> CallWithPrefs(QTSS_Role role, const void* params) const;

  Easy_Host fHost{};
  Easy_Module fModule{.size = sizeof(Easy_Module)};
  QTSS_Register_Result fInfo{};
  NoticeHandler fOnNotice;
};

template <typename T>
const T& ResultOf(const Easy_Outcome& outcome) {
  return *static_cast<const T*>(outcome.result);
}

}  // namespace easy::stub
