// The paths of this server that players and media nodes ask for. Nothing here touches a socket.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "streaming_stub/video/Media.h"

namespace easy::stub {

constexpr std::string_view kHlsPrefix = "/hls";
constexpr std::string_view kCallbackPath = "/media/auth";
constexpr std::string_view kSourcePrefix = "/source";

// "/<serial>/<channel>?token=...".
struct StableUrl {
  // Each takes a path or a whole URL. An HLS path is inside "/hls" and "/index.m3u8".
  static std::optional<StableUrl> OfRtsp(std::string_view target);
  static std::optional<StableUrl> OfHls(std::string_view target);

  CameraId camera;
  std::string token;
};

// "/source/<node>/<key>/<stream>", where a node asks for a camera.
struct SourceUrl {
  static std::optional<SourceUrl> Parse(std::string_view target);

  std::string node;
  std::string key;
  std::string stream;
};

}  // namespace easy::stub
