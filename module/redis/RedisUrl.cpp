#include "module/redis/RedisUrl.h"

#include <sys/un.h>

#include "os/Text.h"
#include "os/Url.h"

namespace easy {
namespace {

constexpr uint16_t kDefaultPort = 6379;

std::string Decode(std::string_view encoded) { return UrlDecode(encoded, /*plusIsSpace=*/false); }

Status Invalid(std::string problem) { return {Status::kInvalid, std::move(problem)}; }

Status ApplyDb(std::string_view text, RedisOptions& options) {
  options.db = text.empty() ? 0 : ParseInteger(text).value_or(-1);
  return options.db >= 0 ? Status() : Invalid("has a database that is not a number; end it as /0 or ?db=0");
}

Status ApplyPath(std::string_view host, std::string_view path, RedisOptions& options) {
  options.endpoint = {Decode(path)};
  if (!host.empty() || !options.endpoint.IsUnix())
    return Invalid("needs a full path: unix:///run/redis.sock");
  if (options.endpoint.host.size() >= sizeof(sockaddr_un::sun_path)) {
    return Invalid("names a socket whose path is over the system's limit of 107 bytes; use a shorter one");
  }
  return {};
}

}  // namespace

Status ApplyRedisUrl(const std::string& url, RedisOptions& options) {
  const auto [scheme, user, host, port, path, query] = Url::Parse(url).value_or(Url());
  if (scheme != "redis" && scheme != "rediss" && scheme != "unix") {
    return Invalid(
        "is not a Redis URL; write redis://host:port/db, rediss://host:port/db or unix:///path, and put "
        "a password that has punctuation under the password key");
  }
  options.useTls = scheme == "rediss";
  if (!user.empty()) {
    const size_t colon = user.find(':');  // without one it is all password, as redis-cli reads it
    if (colon != std::string_view::npos) options.credentials.username = Decode(user.substr(0, colon));
    options.credentials.password = Decode(user.substr(colon + 1));
  }

  if (!query.empty() && !query.starts_with("db=")) return Invalid("takes no query but ?db=N");
  std::string db = query.empty() ? query : query.substr(3);
  if (scheme == "unix") {
    if (Status failure = ApplyPath(host, path, options); !failure.Ok()) return failure;
  } else {
    const Result<Endpoint> endpoint = Endpoint::Parse(host, port.value_or(kDefaultPort));
    if (!endpoint.Ok() || port == 0) return Invalid("needs a host and a port from 1: redis://127.0.0.1:6379");
    options.endpoint = *endpoint;
    if (path.size() > 1) db = path.substr(1);
  }
  return ApplyDb(db, options);
}

}  // namespace easy
