#pragma once

#include <set>

#include "streaming_stub/api/HttpClient.h"
#include "streaming_stub/api/Json.h"
#include "streaming_stub/video/Media.h"
#include "streaming_stub/video/VideoSettings.h"

namespace easy::stub {

// All that is particular to MediaMTX: its paths, its configuration, its callback and its API. The static
// part is for any thread. An object is one node's API, and blocks.
class MediaMtx {
 public:
  static constexpr std::string_view kKind = "mediamtx";

  // A pulled stream is "pull-<serial>-<channel>", with _XX for each byte that a path cannot hold.
  // Devices choose their own path, which is "<serial>/<channel>.sdp".
  static std::string PathOf(const Stream& stream);
  static std::optional<Stream> StreamAt(std::string_view path);
  // Empty if a device with this serial can push.
  static std::string WhyNoPush(std::string_view serial);
  static std::string RtspUrl(const NodeSettings& node, const Stream& stream);
  static std::string ViewerUrl(const NodeSettings& node, const Stream& stream, Client client,
                               std::string_view token);

  static std::string Configuration(const NodeSettings& node, const NodeLinks& links, const VideoTimes& times);
  static Question ReadQuestion(std::string_view body);

  MediaMtx(const NodeSettings& node, std::string key);

  Result<std::vector<LiveStream>> Streams();
  Result<bool> Has(const Stream& stream);
  Result<std::vector<Player>> Players();
  // Those of players that are still starting, too.
  Result<std::set<std::string>> Connections();
  // Of players and publishers alike.
  Result<std::set<std::string>> Sessions();
  void Kick(const std::string& session);
  // Ends a pull and all who read it. Its next viewer starts it anew.
  Status Drop(const Stream& stream);
  // From any thread: fails the request in hand, and all that come later.
  void Abort() { fApi.Abort(); }

 private:
  Result<HttpClient::Response> Get(const std::string& target);
  Result<Json> List(std::string_view things);
  Result<std::set<std::string>> Ids(std::string_view things);
  void RemoveOwnRule(const Stream& stream);

  HttpClient fApi;
};

}  // namespace easy::stub
