#pragma once

#include <memory>
#include <string>

#include "module/redis/RedisOptions.h"
#include "task/Socket.h"

struct ssl_ctx_st;

namespace easy {

// The certificates that we trust and the one that we show. Copies share them.
class TlsClient {
 public:
  // Reads the files. A failure begins with the name of the setting at fault.
  static Result<TlsClient> Load(const TlsOptions& options);

  // A session that accepts only a certificate made out to `host`, or to the configured server name.
  Result<TlsSession> Open(const std::string& host) const;

 private:
  std::shared_ptr<ssl_ctx_st> fContext;
  std::string fServerName;
};

}  // namespace easy
