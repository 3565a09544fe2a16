#include "module/roles/Identity.h"

#include <fmt/core.h>
#include <unistd.h>

#include <climits>

#include "os/Hash.h"
#include "os/Secret.h"
#include "os/Text.h"

namespace easy {
namespace {

constexpr size_t kIdBytes = 16;

// A state folder that was copied to another machine or port gives another id.
std::string IdFrom(std::string_view seed, const Identity& identity) {
  char host[HOST_NAME_MAX + 1] = {};
  gethostname(host, HOST_NAME_MAX);
  const std::string text = fmt::format("{} {} {} {}", seed, host, identity.ip, identity.port);
  return fmt::format("{:016x}{:016x}", Hash(text, 1), Hash(text, 2));
}

}  // namespace

Result<Identity> Identity::Make(std::string ip, int64_t port, std::string stateDir) {
  Identity identity{
      .node = RandomHex(kIdBytes), .ip = std::move(ip), .port = port, .stateDir = std::move(stateDir)};
  if (!identity.stateDir.empty()) {
    Result<FileDescriptor> lock = LockFile(identity.stateDir + "/node.lock");
    if (lock.GetStatus().GetCode() == Status::kExhausted) {
      return Status(Status::kInvalid,
                    identity.stateDir + " is in use by another node; give each its own state_dir");
    }
    if (!lock.Ok()) return Status(Status::kInvalid, lock.GetStatus().Message());
    const Result<std::string> seed = ReadOrMakeSecret(identity.stateDir + "/node_seed");
    if (!seed.Ok()) return Status(Status::kInvalid, seed.GetStatus().Message());
    identity.lock = std::move(*lock);
    identity.node = IdFrom(*seed, identity);
  }
  identity.writer = identity.node.substr(0, kSharedSize) + RandomHex((kWriterSize - kSharedSize) / 2);
  return identity;
}

Status Identity::SetTokenKey(const std::string& configured) {
  const Result<std::string> key = !configured.empty() ? configured
                                  : stateDir.empty()  ? RandomHex(32)
                                                      : ReadOrMakeSecret(stateDir + "/token_key");
  if (!key.Ok()) return {Status::kInvalid, key.GetStatus().Message()};
  tokenKey = *key;
  keyPrint = DeriveSecret(tokenKey, "fingerprint").substr(0, 16);
  return {};
}

}  // namespace easy
