#include "streaming_stub/video/NodeKeys.h"

#include "os/Secret.h"
#include "streaming_stub/host/StateFolder.h"

namespace easy::stub {

Result<NodeKeys> NodeKeys::Load(const Settings& settings) {
  Result<std::string> secret = settings.video.nodeSecret;
  if (secret->empty()) {
    if (Status made = MakePrivateFolder(settings.stateDir); !made.Ok()) return made;
    secret = ReadOrMakeSecret(settings.stateDir + "/node_secret");
  }
  if (!secret.Ok()) return secret.GetStatus();
  NodeKeys keys;
  keys.fSecret = std::move(*secret);
  return keys;
}

std::string NodeKeys::KeyOf(std::string_view node) const {
  return DeriveSecret(fSecret, fmt::format("node {}", node));
}

std::string NodeKeys::RelayQuery(const CameraId& camera) const {
  return "relay=" + DeriveSecret(fSecret, fmt::format("relay {}/{}", camera.serial, camera.channel));
}

bool NodeKeys::IsRelay(const CameraId& camera, std::string_view query) const {
  return query.starts_with("relay=") && IsSecret(query, RelayQuery(camera));
}

}  // namespace easy::stub
