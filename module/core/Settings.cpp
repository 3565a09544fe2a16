#include "module/core/Settings.h"

#include <fmt/core.h>

#include <algorithm>

#include "module/core/Cameras.h"
#include "module/redis/RedisUrl.h"
#include "module/redis/TlsClient.h"

namespace easy {
namespace {

using namespace std::chrono_literals;

constexpr uint16_t kSentinelPort = 26379;
constexpr size_t kMaxPrefixBytes = 64;
constexpr int64_t kMaxHandlers = 4096;

// Each of these decides which data we see, or is fixed in links that are open.
constexpr std::string_view kNeedRestart[] = {
    "redis.url",          "redis.key_prefix",      "redis.sentinel.master", "redis.sentinel.addresses",
    "redis.sentinel.db",  "redis.sentinel.tls",    "redis.tls.ca_file",     "redis.tls.cert_file",
    "redis.tls.key_file", "redis.tls.server_name", "redis.tls.verify",      "viewing.token_key",
    "rounds.archive",     "rounds.archive_file"};

void ReadCredentials(const ConfigSection& section, Credentials& credentials) {
  Credentials given;
  section.Read("username", given.username);
  section.Read("password", given.password);
  if (!given.username.empty()) credentials.username = given.username;
  if (!given.password.empty()) credentials.password = given.password;
}

void ReadSentinel(const ConfigSection& section, RedisOptions& options) {
  SentinelOptions& sentinel = options.sentinel;
  std::vector<std::string> addresses;
  section.Read("master", sentinel.master);
  section.Read("addresses", addresses);
  ReadCredentials(section, sentinel.credentials);
  section.Read("db", options.db, 0, INT32_MAX);
  section.Read("tls", options.useTls);
  for (const std::string& address : addresses) {
    const Result<Endpoint> endpoint = Endpoint::Parse(address, kSentinelPort);
    if (!endpoint.Ok())
      return section.Fail("addresses", "has a bad address; " + endpoint.GetStatus().Message());
    sentinel.addresses.push_back(*endpoint);
  }
  if (!sentinel.master.empty() && addresses.empty()) {
    section.Fail("addresses", "is missing; list the Sentinels, as [host:26379]");
  }
  if (sentinel.master.empty() && (!addresses.empty() || options.db != 0 || options.useTls)) {
    section.Fail("master", "is missing; give the name under which the Sentinels monitor Redis");
  }
}

void ReadTls(const ConfigSection& section, RedisOptions& options) {
  TlsOptions& tls = options.tls;
  section.ReadPath("ca_file", tls.caFile);
  section.ReadPath("cert_file", tls.certFile);
  section.ReadPath("key_file", tls.keyFile);
  section.Read("server_name", tls.serverName);
  section.Read("verify", tls.verify);
  if (!tls.keyFile.empty() && tls.certFile.empty()) section.Fail("key_file", "needs cert_file beside it");
  if (options.useTls) {
    const Result<TlsClient> client = TlsClient::Load(tls);
    const std::string_view failure = client.GetStatus().Message();
    const size_t space = failure.find(' ');
    if (!client.Ok()) section.Fail(failure.substr(0, space), failure.substr(space + 1));
  } else if (!tls.caFile.empty() || !tls.certFile.empty() || !tls.serverName.empty()) {
    section.Fail(!tls.caFile.empty()     ? "ca_file"
                 : !tls.certFile.empty() ? "cert_file"
                                         : "server_name",
                 "is set but TLS is off; begin the url with rediss://, or set sentinel.tls");
  }
}

void ReadRedis(const ConfigSection& section, Settings& settings) {
  RedisOptions& options = settings.redis;
  std::string url;
  section.Read("url", url);
  ReadSentinel(section.Section("sentinel"), options);
  settings.namesRedis = !url.empty() || !options.sentinel.master.empty();
  if (!url.empty() && !options.sentinel.master.empty())
    section.Fail("url", "and sentinel are both set; keep one");
  if (const Status applied = url.empty() ? Status() : ApplyRedisUrl(url, options); !applied.Ok()) {
    section.Fail("url", applied.Message());
  }
  ReadCredentials(section, options.credentials);
  section.Read("key_prefix", options.keyPrefix);
  if (options.keyPrefix.size() > kMaxPrefixBytes ||
      options.keyPrefix.find_first_of("{}") != std::string::npos) {
    section.Fail("key_prefix", fmt::format("must be at most {} bytes, without braces", kMaxPrefixBytes));
  }
  section.Read("timeout", options.timeout, 50ms, 1min);
  ReadTls(section.Section("tls"), options);
}

void ReadRounds(const ConfigSection& section, Settings::Rounds& rounds) {
  section.Read("archive", rounds.archive);
  section.ReadPath("archive_file", rounds.archiveFile);
  section.Read("linger", rounds.linger, 100ms, 720h);
}

void ReadPool(const ConfigSection& section, Settings& settings) {
  PoolOptions& pool = settings.redis.pool;
  section.Read("warm", pool.warm, 1, kMaxHandlers);
  section.Read("max_idle", pool.maxIdle, 1, kMaxHandlers);
  section.Read("max_total", pool.maxTotal, 1, kMaxHandlers);
  section.Read("pipeline_depth", pool.pipelineDepth, 1, 4096);
  section.Read("max_pending", settings.maxPending, 1, 10'000'000);
  const auto checkOrder = [&](const char* lowKey, int64_t low, const char* highKey, int64_t high) {
    if (low <= high) return;
    section.Fail(highKey, fmt::format("is {} but pool.{} is {}; raise {} or lower {}", high, lowKey, low,
                                      highKey, lowKey));
  };
  checkOrder("warm", pool.warm, "max_idle", pool.maxIdle);
  checkOrder("warm", pool.warm, "max_total", pool.maxTotal);
  if (section.Has("max_idle")) checkOrder("max_idle", pool.maxIdle, "max_total", pool.maxTotal);
}

void ReadViewing(const ConfigSection& section, Settings& settings) {
  section.Read("token_key", settings.tokenKey);
  if (section.Has("token_key") && settings.tokenKey.size() < 32)
    section.Fail("token_key", "is shorter than 32 bytes; make one with: openssl rand -hex 32");
  section.Read("max_streams", settings.maxStreams, 0, 1000);
  section.Read("recorded_views", settings.recordedViews, 0, 10'000'000);
  settings.cameras = std::make_shared<Cameras>(section.Top());
}

void ReadStatistics(const ConfigSection& section, StatisticsSettings& statistics) {
  section.Read("enabled", statistics.enabled);
  section.Read("slow_call", statistics.slowCall, 1ms, 1h);
}

void ReadHealth(const ConfigSection& section, HealthSettings& health) {
  section.Read("interval", health.interval, 100ms, 24h);
  section.Read("grace", health.grace, 1ms, 1h);
  section.Read("flap_window", health.flapWindow, 100ms, 24h);
  section.Read("takeover", health.takeover, 100ms, 1h);
  section.Read("max_age", health.maxAge, 100ms, 24h);
  if (health.maxAge <= health.takeover) {
    section.Fail("max_age", "must be longer than health.takeover, or a dead worker's checks are lost");
  }
}

}  // namespace

Result<Settings> Settings::Parse(std::string_view yaml, std::string_view file, int64_t line,
                                 std::string_view section) {
  const ConfigSection root = ConfigSection::Parse(yaml, file, line, section);
  Settings settings;
  ReadRedis(root.Section("redis"), settings);
  ReadRounds(root.Section("rounds"), settings.rounds);
  ReadPool(root.Section("pool"), settings);
  ReadViewing(root.Section("viewing"), settings);
  root.Read("device_ttl", settings.deviceTtl, 100ms, 24h);
  root.Read("stream_ttl", settings.streamTtl, 100ms, 24h);
  root.Read("node_ttl", settings.nodeTtl, 100ms, 24h);
  root.Read("reservation_ttl", settings.reservationTtl, 100ms, 24h);
  root.Read("command_timeout", settings.commandTimeout, 100ms, 1min);
  root.Read("cache_mb", settings.cacheMegabytes, 0, 65536);
  root.Read("page_refresh_interval", settings.pageRefreshInterval, 100ms, 24h);
  ReadStatistics(root.Section("statistics"), settings.statistics);
  ReadHealth(root.Section("health"), settings.health);
  Result<ConfigValues> values = root.Finish();
  if (!values.Ok()) return values.GetStatus();
  settings.values = std::move(*values);
  return settings;
}

std::vector<std::string> Settings::Adopt(const Settings& next) {
  std::vector<std::string> kept = ChangedKeys(values, next.values);
  std::erase_if(kept, [](std::string_view key) {
    return std::ranges::none_of(kNeedRestart, [key](std::string_view fixed) { return key.ends_with(fixed); });
  });
  Settings taken = next;
  taken.redis = redis;
  taken.redis.timeout = next.redis.timeout;
  taken.redis.pool = next.redis.pool;
  // Credentials for another server must not go to this one.
  if (redis.sentinel.addresses == next.redis.sentinel.addresses &&
      redis.sentinel.master == next.redis.sentinel.master && redis.endpoint == next.redis.endpoint &&
      redis.useTls == next.redis.useTls && namesRedis == next.namesRedis) {
    if (redis.db == next.redis.db) std::erase_if(kept, [](auto& key) { return key.ends_with("redis.url"); });
    taken.redis.credentials = next.redis.credentials;
    taken.redis.sentinel.credentials = next.redis.sentinel.credentials;
  }
  taken.rounds = {rounds.archive, rounds.archiveFile, next.rounds.linger};
  taken.namesRedis = namesRedis;
  taken.tokenKey = tokenKey;
  taken.values = values;
  *this = taken;
  return kept;
}

}  // namespace easy
