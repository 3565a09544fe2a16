#pragma once

#include <string>

#include "os/File.h"
#include "os/Status.h"

namespace easy {

// Who this instance is.
struct Identity {
  static constexpr size_t kWriterSize = 12;
  static constexpr size_t kSharedSize = 6;  // what a writer has in common with its node's id

  // With a `stateDir`, the id is the same after a restart, and only one instance at a time can have it.
  static Result<Identity> Make(std::string ip, int64_t port, std::string stateDir);
  // With none, takes the state folder's, or else one for this run alone.
  Status SetTokenKey(const std::string& configured);

  std::string node;    // 32 hex digits, like EasyCMS's
  std::string writer;  // names this run: the start of the node's id, and then chance
  std::string ip;
  int64_t port = 0;
  std::string stateDir;
  std::string tokenKey;
  std::string keyPrint;  // for nodes to compare their keys by
  std::string rtspUrl;   // where the stable URLs begin
  std::string hlsUrl;
  FileDescriptor lock;  // on the state folder, for the instance to take
};

}  // namespace easy
