#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "EasyRedisModule.h"
#include "EasyViews.h"
#include "tests/support/Records.h"

namespace easy::test {

struct HostOptions {
  std::string ip;
  int64_t port = 10000;
  std::string stateDir;
  bool timer = true;  // call the TTL role as a host should
  // Settings that name no Redis must not lead a test to whatever runs on the default port.
  std::string redisUrl = "unix:///dev/null/redis.sock";
};

// "redis: {url: ...}" and a line break, to start the module's settings with.
std::string RedisYaml(const std::string& url, const std::string& moreKeys = "");

// A host with one instance of EasyRedisModule.so, which it knows only by the C ABI. Thread-safe.
class LoadedModule {
 public:
  using Done = std::function<void(const Easy_Outcome&)>;

  // Loads the module. The second form also initialises it, and throws if that fails.
  LoadedModule();
  explicit LoadedModule(const std::string& yaml, const HostOptions& options = {});
  ~LoadedModule();

  Answer<Prefs> Initialize(const std::string& yaml, const HostOptions& options = {});
  Answer<Prefs> CheckPrefs(const std::string& yaml) { return SendPrefs(Easy_CheckPrefs_Role, yaml); }
  Answer<Prefs> RereadPrefs(const std::string& yaml) { return SendPrefs(QTSS_RereadPrefs_Role, yaml); }
  Outcome Shutdown();
  void StopTimer();
  // Returns once Redis takes writes, and the node's key is there. Throws, with the reason, if it never does.
  void AwaitReady();

  const Easy_Module& Abi() const { return fModule; }
  void Dispatch(QTSS_Role role, const void* params, Done done);
  // Blocks, unless there is a `done`: then it is Dispatch(), and the outcome that it returns is empty.
  Outcome Call(QTSS_Role role, const void* params, Done done = nullptr);
  // The same; when it blocks, `take` sees the result of a success.
  Outcome Send(QTSS_Role role, const void* params, Done done, const std::function<void(const void*)>& take);
  template <typename AbiResult>
  auto Ask(QTSS_Role role, const void* params, Done done = nullptr) {
    Answer<decltype(Own(AbiResult{}))> answer;
    static_cast<Outcome&>(answer) = Send(role, params, std::move(done), [&answer](const void* result) {
      answer.value = Own(*static_cast<const AbiResult*>(result));
    });
    return answer;
  }

  // The roles; `done` is as for Call().
  Outcome SetDevice(const Device& device, Done done = nullptr);
  Answer<bool> DelDevice(const std::string& serial, const std::string& session = "", Done done = nullptr);
  Answer<Device> GetDevice(const std::string& serial, Done done = nullptr);
  Answer<DevicePage> ListDevices(const std::string& cursor = "", int64_t limit = 0);
  Answer<ControlNode> GetAssociatedCMS(const std::string& serial);
  Outcome TTL(int64_t load = 0);
  Answer<Route> GetAssociatedDarwin(const std::string& serial, int64_t channel = 1, Done done = nullptr);
  Outcome UpdateStreamInfo(const Stream& stream, Done done = nullptr);
  Outcome SetMediaNode(const MediaNode& node, Done done = nullptr);
  Answer<std::vector<MediaNode>> ListMediaNodes();
  Outcome DrainMediaNode(const std::string& node, bool draining);
  Health GetStatus();

  // The lines logged so far, and "serial session" for each SessionSuperseded notice.
  std::vector<std::string> Log(int32_t leastLevel = Easy_LogDebug) const;
  std::vector<std::string> Superseded() const;
  void ForgetSuperseded();

 private:
  Answer<Prefs> SendPrefs(QTSS_Role role, const std::string& yaml);
  void RunTimer();
  static void OnLog(void* self, int32_t level, Easy_Text message);
  static void OnNotice(void* self, QTSS_Role notice, const void* params);

  void* fLibrary;
  Easy_Host fHost;
  Easy_Module fModule{sizeof(Easy_Module)};

  mutable std::mutex fMutex;  // guards the members below
  std::vector<std::pair<int32_t, std::string>> fLog;
  std::vector<std::string> fSuperseded;
  int64_t fTimerMs = 0;  // 0 stops the timer
  std::condition_variable fTimerChanged;
  std::thread fTimer;
};

}  // namespace easy::test
