#include "streaming_stub/video/StableUrl.h"

#include <algorithm>

#include "os/Text.h"
#include "os/Url.h"

namespace easy::stub {
namespace {

constexpr size_t kMostSegments = 5;

struct Target {
  explicit Target(std::string_view text) {
    const size_t mark = text.find('?');
    if (mark != std::string_view::npos) query = text.substr(mark + 1);
    std::string_view path = text.substr(0, mark);
    if (const size_t scheme = path.find("://"); !path.starts_with('/') && scheme != std::string_view::npos)
      path.remove_prefix(std::min(path.find('/', scheme + 3), path.size()));
    while (path.size() > 1 && path.starts_with('/') && segments.size() < kMostSegments) {
      const size_t end = std::min(path.find('/', 1), path.size());
      segments.push_back(UrlDecode(path.substr(1, end - 1), false));
      path.remove_prefix(end);
    }
  }

  std::optional<StableUrl> CameraAt(size_t first) const {
    const int64_t channel = ParseInteger(segments[first + 1]).value_or(-1);
    if (segments[first].empty() || channel < 0) return std::nullopt;
    return StableUrl{{segments[first], channel}, QueryValue(query, "token")};
  }

  std::vector<std::string> segments;
  std::string_view query;
};

}  // namespace

std::optional<StableUrl> StableUrl::OfRtsp(std::string_view target) {
  const Target url(target);
  return url.segments.size() == 2 ? url.CameraAt(0) : std::nullopt;
}

std::optional<StableUrl> StableUrl::OfHls(std::string_view target) {
  const Target url(target);
  const bool fits =
      url.segments.size() == 4 && url.segments[0] == kHlsPrefix.substr(1) && url.segments[3] == "index.m3u8";
  return fits ? url.CameraAt(1) : std::nullopt;
}

std::optional<SourceUrl> SourceUrl::Parse(std::string_view target) {
  const Target url(target);
  if (url.segments.size() != 4 || url.segments[0] != kSourcePrefix.substr(1)) return std::nullopt;
  return SourceUrl{url.segments[1], url.segments[2], url.segments[3]};
}

}  // namespace easy::stub
