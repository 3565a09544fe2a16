#include "streaming_stub/host/Settings.h"

#include <algorithm>
#include <array>

#include "os/File.h"
#include "os/YamlTree.h"
#include "streaming_stub/host/Address.h"

namespace easy::stub {
namespace {

constexpr std::array<std::string_view, 8> kFixedKeys{
    "state_dir",   "advertise",      "api.listen",    "device_link.listen", "device_link.advertise_port",
    "rtsp.listen", "video.rtsp_url", "video.http_url"};

void ReadLogLevel(const ConfigSection& top, LogLevel& level) {
  constexpr std::array<std::string_view, 4> kNames{"debug", "info", "warning", "error"};
  std::string name(kNames[static_cast<size_t>(level)]);
  top.Read("log_level", name);
  const auto* known = std::ranges::find(kNames, name);
  if (known == kNames.end()) return top.Fail("log_level", "must be debug, info, warning or error");
  level = static_cast<LogLevel>(known - kNames.begin());
}

void ReadLogFormat(const ConfigSection& top, bool& isJson) {
  std::string name = "text";
  top.Read("log_format", name);
  isJson = name == "json";
  if (!isJson && name != "text") top.Fail("log_format", "must be text or json");
}

// An empty secret is refused, not taken as none: it is most often a template that was not filled in.
void ReadSecret(const ConfigSection& section, std::string_view key, std::string& secret) {
  section.Read(key, secret);
  if (section.Has(key) && secret.empty()) section.Fail(key, "is empty; give it a value, or remove the key");
}

void ReadApi(const ConfigSection& api, Settings& settings) {
  api.Read("listen", settings.apiListen);
  ReadSecret(api, "token", settings.apiToken);
  if (settings.apiToken.starts_with(' ') || settings.apiToken.ends_with(' ')) {
    api.Fail("token", "begins or ends with a space, which an HTTP header cannot carry; remove it");
  }
}

void ReadRateLimits(const ConfigSection& section, RateLimits& limits) {
  section.Read("failed_auth_per_minute", limits.failedAuthPerMinute, 0, INT32_MAX);
  section.Read("tokens_per_minute", limits.tokensPerMinute, 0, INT32_MAX);
}

void ReadSitePage(const ConfigSection& section, SitePageSettings& page) {
  section.Read("ttl", page.ttl, Milliseconds(100), std::chrono::hours(24));
  section.Read("profile_fields", page.profileFields);
  if (std::ranges::any_of(page.profileFields, &std::string::empty))
    section.Fail("profile_fields", "has an empty name");
}

void ReadDeviceLink(const ConfigSection& link, Settings& settings) {
  LinkRules& rules = settings.linkRules;
  link.Read("listen", settings.linkListen);
  link.Read("advertise_port", settings.linkAdvertisePort, 0, UINT16_MAX);
  ReadSecret(link, "secret", rules.secret);
  link.Read("idle_timeout", rules.idleTimeout, Milliseconds(100), std::chrono::hours(24));
  std::vector<std::string> networks;
  link.Read("trusted_networks", networks);
  for (const std::string& text : networks) {
    const std::optional<Network> network = Network::Parse(text);
    if (!network) {
      return link.Fail("trusted_networks",
                       fmt::format("has {}; write each as 10.0.0.0/8, fd00::/8 or one address", text));
    }
    rules.trustedNetworks.push_back(*network);
  }
  if (!IsLoopback(settings.linkListen.host) && !rules.IsGuarded()) {
    link.Fail("listen",
              "is beyond loopback, where anyone could pose as a camera; set device_link.secret or "
              "device_link.trusted_networks");
  }
}

void ReadAdvertise(const ConfigSection& top, Settings& settings) {
  settings.advertise = settings.linkListen.host;
  top.Read("advertise", settings.advertise);
  const std::string& host = settings.advertise;
  if (!top.Has("advertise") && (IsWildcard(settings.apiListen.host) || IsWildcard(settings.linkListen.host) ||
                                IsWildcard(settings.video.rtspListen.host))) {
    top.Fail("advertise", "is needed with a wildcard listener; set it to the address that others reach");
  } else if (IsWildcard(host) || (!IpAddress::Parse(host) && !Endpoint::Parse(host + ":1").Ok())) {
    top.Fail("advertise", "must be one address or host name that others can reach, with no port");
  }
}

// A wildcard takes its port on every address of its family, and :: on those of both.
bool Covers(const Endpoint& listener, const Endpoint& other) {
  const auto isV6 = [](const Endpoint& each) { return each.host.find(':') != std::string::npos; };
  return listener.port != 0 && listener.port == other.port &&
         (listener.host == other.host || (IsWildcard(listener.host) && (isV6(listener) || !isV6(other))));
}

void CheckListeners(const ConfigSection& top, const Settings& settings) {
  std::vector<std::pair<std::string_view, Endpoint>> listeners{{"api", settings.apiListen},
                                                               {"device_link", settings.linkListen}};
  if (settings.video.needsListener) listeners.emplace_back("rtsp", settings.video.rtspListen);
  for (const auto& [name, address] : listeners) {
    for (const auto& [otherName, other] : listeners) {
      if (name == otherName || !top.Section(name).Has("listen")) continue;
      if (Covers(address, other) || Covers(other, address))
        top.Section(name).Fail("listen",
                               fmt::format("has the port of {}.listen; give each its own", otherName));
    }
  }
}

}  // namespace

Result<Settings> Settings::Load(const std::string& file) {
  if (file.empty()) return Parse({}, file);
  Result<std::string> yaml = ReadFile(file, kMaxYamlBytes);
  if (!yaml.Ok()) return yaml.GetStatus();
  return Parse(std::move(*yaml), file);
}

Result<Settings> Settings::Parse(std::string yaml, const std::string& file) {
  Settings settings{.file = file, .yaml = std::move(yaml)};
  const ConfigSection top = ConfigSection::Parse(settings.yaml, file);
  top.ReadPath("state_dir", settings.stateDir);
  if (settings.stateDir.empty()) top.Fail("state_dir", "is empty; name a folder, or remove the key");
  ReadLogLevel(top, settings.log.least);
  ReadLogFormat(top, settings.log.isJson);
  ReadApi(top.Section("api"), settings);
  ReadRateLimits(top.Section("rate_limits"), settings.rateLimits);
  ReadSitePage(top.Section("site_page"), settings.sitePage);
  ReadDeviceLink(top.Section("device_link"), settings);
  settings.video.Read(top);
  ReadAdvertise(top, settings);
  CheckListeners(top, settings);
  for (const char* key : {"cameras", "sites"}) top.Skip(key);  // the module's too
  for (const char* key : {"cameras", "sites", "site_page"})
    settings.sitePage.edition ^= top.Fingerprint(key, "source");
  top.Section("modules").Skip("EasyRedisModule");
  Result<ConfigValues> values = top.Finish();
  if (!values.Ok()) return values.GetStatus();
  settings.values = std::move(*values);
  return settings;
}

std::vector<std::string> Settings::NeedingRestart(const Settings& wanted) const {
  std::vector<std::string> keys = ChangedKeys(values, wanted.values);
  std::erase_if(keys, [](const std::string& key) { return std::ranges::count(kFixedKeys, key) == 0; });
  return keys;
}

}  // namespace easy::stub
