#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "os/Clock.h"
#include "os/Endpoint.h"

namespace easy {

struct Credentials {
  std::string username;
  std::string password;
};

struct TlsOptions {
  std::string caFile;
  std::string certFile;
  std::string keyFile;
  std::string serverName;
  bool verify = true;
};

struct SentinelOptions {
  std::string master;
  std::vector<Endpoint> addresses;
  Credentials credentials;
};

struct PoolOptions {
  int64_t warm = 16;
  int64_t maxIdle = 64;
  int64_t maxTotal = 128;
  int64_t pipelineDepth = 64;
};

// Where Redis is, and how to talk to it.
struct RedisOptions {
  Endpoint endpoint;  // unless there are Sentinels
  SentinelOptions sentinel;
  Credentials credentials;
  int64_t db = 0;
  bool useTls = false;
  TlsOptions tls;
  Milliseconds timeout{1000};
  PoolOptions pool;
  std::string keyPrefix;
};

}  // namespace easy
