#pragma once

#include <memory>

#include "streaming_stub/api/HttpApi.h"
#include "streaming_stub/video/NodeKeys.h"

namespace easy::stub {

class Director;
class RtspServer;

// The stable URLs and the nodes' callback, on the RTSP listener and the API's. Event thread only; shut the
// module down before this goes.
class Video {
 public:
  Video(EventThread& thread, const Module& module, const Throttle& throttle, HttpApi& api);
  ~Video();

  // Opens the RTSP listener, if these settings need it and it is not open yet.
  Status Listen(const Settings& settings);
  // Where the stable URLs begin, once the listeners' addresses have been noted.
  static Result<StableBases> Bases(const Settings& settings);
  // Once the module runs. `ttlInterval` is how often it must hear of a node.
  void Configure(const VideoSettings& settings, const NodeKeys& keys, Milliseconds ttlInterval);

 private:
  void ServeHls(evhttp_request* request);
  void ServeCallback(evhttp_request* request);

  EventThread& fThread;
  std::unique_ptr<Director> fDirector;
  std::unique_ptr<RtspServer> fRtsp;
};

// The whole configuration of one of `media_nodes`.
Result<std::string> NodeConfiguration(const Settings& settings, const std::string& name);

}  // namespace easy::stub
