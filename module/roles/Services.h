#pragma once

#include "module/core/Dispatcher.h"
#include "module/core/Settings.h"
#include "module/redis/Router.h"
#include "module/roles/Identity.h"
#include "module/roles/Keys.h"
#include "os/Log.h"

namespace easy {

// Tells the host something: an Easy_*_Notice code and its struct. Empty if it does not listen.
using Notify = std::function<void(QTSS_Role, const void*)>;

// What an instance is made from.
struct Origin {
  Settings settings;
  Identity identity;
  std::optional<TlsClient> tls;
  Log log;
  Notify notify;
};

// What every feature builds on. The constants are for any thread, and the rest for the event thread.
struct Services {
  Services(EventThread& eventThread, Origin origin, Features& features)
      : thread(eventThread),
        settings(std::move(origin.settings)),
        identity(std::move(origin.identity)),
        keys(settings.redis.keyPrefix),
        log(std::move(origin.log)),
        notify(std::move(origin.notify)),
        redis{thread, settings.redis, std::move(origin.tls)},
        router(redis, keys.Watched(identity.writer), log),
        dispatcher(thread, features, settings) {}

  // For a request of the module's own, sent now.
  TimePoint Deadline() const { return Now() + settings.redis.timeout; }

  EventThread& thread;
  Settings settings;
  const Identity identity;
  const Keys keys;
  const Log log;
  const Notify notify;
  RedisContext redis;
  Router router;
  Dispatcher dispatcher;
};

}  // namespace easy
