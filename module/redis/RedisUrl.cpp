#include "module/redis/RedisUrl.h"

#include <event2/http.h>
#include <sys/un.h>

#include <cstdlib>
#include <memory>

#include "os/Text.h"

namespace easy {
namespace {

constexpr uint16_t kDefaultPort = 6379;

std::string_view OrEmpty(const char* text) { return text != nullptr ? text : ""; }

std::string Decode(std::string_view encoded) {
  size_t size = 0;
  const std::unique_ptr<char, void (*)(void*)> text(evhttp_uridecode(std::string(encoded).c_str(), 0, &size),
                                                    std::free);
  return {text.get(), size};
}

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
  const std::unique_ptr<evhttp_uri, void (*)(evhttp_uri*)> uri(
      evhttp_uri_parse_with_flags(url.c_str(), EVHTTP_URI_NONCONFORMANT),
      [](evhttp_uri* parsed) { evhttp_uri_free(parsed); });
  const std::string_view scheme = uri ? OrEmpty(evhttp_uri_get_scheme(uri.get())) : "";
  if ((scheme != "redis" && scheme != "rediss" && scheme != "unix") ||
      evhttp_uri_get_fragment(uri.get()) != nullptr) {
    return Invalid(
        "is not a Redis URL; write redis://host:port/db, rediss://host:port/db or unix:///path, and put "
        "a password that has punctuation under the password key");
  }
  options.useTls = scheme == "rediss";
  if (const std::string_view user = OrEmpty(evhttp_uri_get_userinfo(uri.get())); !user.empty()) {
    const size_t colon = user.find(':');  // without one it is all password, as redis-cli reads it
    if (colon != std::string_view::npos) options.credentials.username = Decode(user.substr(0, colon));
    options.credentials.password = Decode(user.substr(colon + 1));
  }

  const std::string_view host = OrEmpty(evhttp_uri_get_host(uri.get()));
  const std::string_view path = OrEmpty(evhttp_uri_get_path(uri.get()));
  const std::string_view query = OrEmpty(evhttp_uri_get_query(uri.get()));
  if (!query.empty() && !query.starts_with("db=")) return Invalid("takes no query but ?db=N");
  std::string_view db = query.empty() ? query : query.substr(3);
  if (scheme == "unix") {
    if (Status failure = ApplyPath(host, path, options); !failure.Ok()) return failure;
  } else {
    const int port = evhttp_uri_get_port(uri.get());
    const Result<Endpoint> endpoint = Endpoint::Parse(host, port < 0 ? kDefaultPort : port);
    if (!endpoint.Ok() || port == 0) return Invalid("needs a host and a port from 1: redis://127.0.0.1:6379");
    options.endpoint = *endpoint;
    if (path.size() > 1) db = path.substr(1);
  }
  return ApplyDb(db, options);
}

}  // namespace easy
