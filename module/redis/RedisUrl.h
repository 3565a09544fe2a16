#pragma once

#include <string>

#include "module/redis/RedisOptions.h"
#include "os/Status.h"

namespace easy {

// Sets the endpoint, the db, TLS and any credentials from redis://, rediss:// or unix://.
// A failure does not repeat the URL, which may hold a password.
Status ApplyRedisUrl(const std::string& url, RedisOptions& options);

}  // namespace easy
