#pragma once

#include <string>
#include <vector>

#include "os/Config.h"

namespace easy::stub {

// One of `media_nodes`.
struct NodeSettings {
  std::string name;
  Endpoint api;
  Endpoint rtsp;       // as players and cameras reach it
  std::string hlsUrl;  // empty when it serves none
  Endpoint rtspListen;
  Endpoint hlsListen;
  std::vector<std::string> trustedProxies;
  int64_t weight = 1;
  int64_t capacity = 0;

  bool operator==(const NodeSettings&) const = default;
};

struct VideoTimes {
  Milliseconds pollInterval{1000};
  Milliseconds startTimeout{10'000};
  Milliseconds linger{5000};

  bool operator==(const VideoTimes&) const = default;
};

// `rtsp`, `video` and `media_nodes`. An empty URL stands for this server's own listener.
struct VideoSettings {
  void Read(const ConfigSection& top);

  Endpoint rtspListen{"127.0.0.1", 10554};
  bool needsListener = false;
  std::string rtspUrl;      // for players
  std::string httpUrl;      // for players
  std::string callbackUrl;  // for nodes
  std::string sourceUrl;    // for nodes
  std::string nodeSecret;   // empty for the one in the state folder
  VideoTimes times;
  std::vector<NodeSettings> nodes;
};

}  // namespace easy::stub
