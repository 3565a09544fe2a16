#pragma once

#include "streaming_stub/host/Settings.h"
#include "streaming_stub/video/Media.h"

namespace easy::stub {

// What nodes prove themselves with. All comes from one secret, so control planes that share it agree.
class NodeKeys {
 public:
  // The configured secret, or else the state folder's, which is made if need be.
  static Result<NodeKeys> Load(const Settings& settings);

  std::string KeyOf(std::string_view node) const;
  // The query with which one node reads a camera from another.
  std::string RelayQuery(const CameraId& camera) const;
  bool IsRelay(const CameraId& camera, std::string_view query) const;

  bool operator==(const NodeKeys&) const = default;

 private:
  std::string fSecret;
};

}  // namespace easy::stub
