#include "streaming_stub/host/StateFolder.h"

#include "os/Secret.h"
#include "streaming_stub/host/Address.h"

namespace easy::stub {

Result<FileDescriptor> ClaimStateFolder(const std::string& folder) {
  const Status made = MakePrivateFolder(folder);
  Result<FileDescriptor> lock = made.Ok() ? LockFile(folder + "/host.lock") : made;
  if (lock.Ok()) return lock;
  const bool taken = lock.GetStatus().GetCode() == Status::kExhausted;
  return Status(Status::kFailed,
                taken ? fmt::format("another server is using {}; stop it, or change state_dir", folder)
                      : lock.GetStatus().Message() + "; set state_dir to a folder that this user can write");
}

std::string TokenFile(const std::string& folder) { return folder + "/api_token"; }

Result<std::string> FindApiToken(const Settings& settings) {
  return settings.apiToken.empty() ? ReadLine(TokenFile(settings.stateDir)) : settings.apiToken;
}

Result<std::string> FindOrMakeApiToken(const Settings& settings) {
  return settings.apiToken.empty() ? ReadOrMakeSecret(TokenFile(settings.stateDir)) : settings.apiToken;
}

Status NoteAddress(const std::string& folder, std::string_view key, const Endpoint& bound) {
  return WriteFileAtomically(fmt::format("{}/{}", folder, key), FromThisMachine(bound).ToString() + '\n');
}

Result<Endpoint> FindAddress(const std::string& folder, std::string_view key, const Endpoint& listen) {
  if (listen.port != 0) return FromThisMachine(listen);
  const Result<std::string> noted = ReadLine(fmt::format("{}/{}", folder, key));
  if (!noted.Ok()) return noted.GetStatus();
  return Endpoint::Parse(*noted);
}

}  // namespace easy::stub
