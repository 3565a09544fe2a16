#pragma once

#include <optional>
#include <random>

#include "module/redis/RedisOptions.h"
#include "module/redis/TlsClient.h"
#include "task/EventThread.h"
#include "task/Resolver.h"

namespace easy {

// What all the handlers of one instance share. It outlives them. Event thread only.
struct RedisContext {
  EventThread& thread;
  const RedisOptions& options;   // credentials, timeout and pool may change between runs
  std::optional<TlsClient> tls;  // set when every link must use TLS
  Resolver resolver = Resolver();
  std::minstd_rand jitter{std::random_device()()};
  int64_t connects = 0;
  int64_t lostConnections = 0;
  bool hasConnected = false;
};

}  // namespace easy
