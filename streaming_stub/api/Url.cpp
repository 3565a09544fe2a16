#include "streaming_stub/api/Url.h"

#include <event2/http.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace easy::stub {
namespace {

using CText = std::unique_ptr<char, decltype(&std::free)>;

}  // namespace

// libevent's own query parser cuts a value short at %00, and refuses a name with no value.
NamedTexts ParseQuery(std::string_view query) {
  NamedTexts pairs;
  while (!query.empty()) {
    const std::string_view pair = query.substr(0, query.find('&'));
    query.remove_prefix(std::min(pair.size() + 1, query.size()));
    if (pair.empty()) continue;
    const std::string_view name = pair.substr(0, pair.find('='));
    pairs.emplace_back(UrlDecode(name, true),
                       UrlDecode(pair.substr(std::min(name.size() + 1, pair.size())), true));
  }
  return pairs;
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

}  // namespace easy::stub
