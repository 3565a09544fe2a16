#pragma once

#include <memory>

#include "streaming_stub/api/HttpApi.h"
#include "streaming_stub/dashboard/Dashboard.h"
#include "streaming_stub/device_link/DeviceLink.h"
#include "streaming_stub/host/Module.h"
#include "streaming_stub/host/PrivateRedis.h"
#include "streaming_stub/host/Signals.h"
#include "streaming_stub/video/Video.h"

namespace easy::stub {

// The running host: its listeners, its module and perhaps its own Redis, all on the main thread.
class Server {
 public:
  Server(Settings settings, Module& module);
  // Shuts the module down, as its callbacks lead here.
  ~Server();

  // Until SIGTERM or SIGINT. `prefs` is the module's verdict on the settings.
  Status Serve(const ModulePrefs& prefs);

 private:
  // Settings that the module has taken, with the secrets that go with them.
  struct Reloaded {
    Settings settings;
    std::string token;
    NodeKeys keys;
    ModulePrefs prefs;
  };

  Status Start(bool needsRedis);
  Status StartModule(bool needsRedis, uint16_t linkPort);
  Result<Reloaded> Reread() const;
  void Apply(const Reloaded& reloaded);
  void Reload();
  void Stop();
  TimePoint KeepAlive();

  const Settings fSettings;  // as at the start
  Module& fModule;
  Milliseconds fTtlInterval{0};
  bool fIsStopping = false;
  std::optional<TimePoint> fStopAt;

  FileDescriptor fStateLock;
  EventThread fThread{EventThread::kDeferred};
  Signals fSignals;
  FunctionTask fKeeper;
  std::unique_ptr<PrivateRedis> fRedis;
  Throttle fThrottle{fModule};
  std::unique_ptr<HttpApi> fApi;
  std::unique_ptr<DeviceLink> fLink;
  std::unique_ptr<Video> fVideo;
  std::unique_ptr<Dashboard> fDashboard;
  EventThread fReader;  // of the settings, which take a while when they list many cameras
};

}  // namespace easy::stub
