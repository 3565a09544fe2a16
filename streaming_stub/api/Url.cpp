#include "streaming_stub/api/Url.h"

#include "os/Text.h"

namespace easy::stub {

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

}  // namespace easy::stub
