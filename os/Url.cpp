#include "os/Url.h"

#include <event2/http.h>

#include <cstdlib>
#include <memory>

#include "os/Text.h"

namespace easy {
namespace {

using CText = std::unique_ptr<char, decltype(&std::free)>;

}  // namespace

std::optional<Url> Url::Parse(const std::string& text) {
  const std::unique_ptr<evhttp_uri, decltype(&evhttp_uri_free)> uri(
      evhttp_uri_parse_with_flags(text.c_str(), EVHTTP_URI_NONCONFORMANT), evhttp_uri_free);
  if (!uri || evhttp_uri_get_fragment(uri.get()) != nullptr) return std::nullopt;
  const auto part = [&uri](const char* (*get)(const evhttp_uri*)) {
    const char* found = get(uri.get());
    return found != nullptr ? found : "";
  };
  const int port = evhttp_uri_get_port(uri.get());
  return Url{.scheme = part(evhttp_uri_get_scheme),
             .userInfo = part(evhttp_uri_get_userinfo),
             .host = part(evhttp_uri_get_host),
             .port = port >= 0 ? std::optional(static_cast<uint16_t>(port)) : std::nullopt,
             .path = part(evhttp_uri_get_path),
             .query = part(evhttp_uri_get_query)};
}

std::string UrlDecode(std::string_view text, bool plusIsSpace) {
  std::string plain(text);
  if (text.find_first_of("%+") == std::string_view::npos) return plain;
  size_t size = 0;
  const CText decoded(evhttp_uridecode(plain.c_str(), plusIsSpace ? 1 : 0, &size), std::free);
  return {decoded.get(), size};
}

std::string UrlEncode(std::string_view text) {
  return CText(evhttp_uriencode(text.data(), static_cast<ev_ssize_t>(text.size()), 0), std::free).get();
}

// libevent's own query parser cuts a value short at %00, and refuses a name with no value.
NamedTexts ParseQuery(std::string_view query) {
  NamedTexts pairs;
  while (!query.empty()) {
    std::string_view pair = TakeUntil(query, '&');
    if (pair.empty()) continue;
    const std::string_view name = TakeUntil(pair, '=');
    pairs.emplace_back(UrlDecode(name, true), UrlDecode(pair, true));
  }
  return pairs;
}

std::string QueryValue(std::string_view query, std::string_view name) {
  for (auto& [key, value] : ParseQuery(query)) {
    if (key == name) return std::move(value);
  }
  return "";
}

}  // namespace easy
