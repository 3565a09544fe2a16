// What a server keeps in its state folder, where commands on the same machine find it too.
#pragma once

#include <string>
#include <string_view>

#include "os/File.h"
#include "streaming_stub/host/Settings.h"

namespace easy::stub {

// Makes the state folder and keeps other servers out of it until the descriptor closes.
Result<FileDescriptor> ClaimStateFolder(const std::string& folder);

std::string TokenFile(const std::string& folder);
// The configured API token, or else the folder's.
Result<std::string> FindApiToken(const Settings& settings);
// The same, but a folder that has none is given one.
Result<std::string> FindOrMakeApiToken(const Settings& settings);

// A server notes where it listens, under the name of the setting, as the port may be the system's choice.
Status NoteAddress(const std::string& folder, std::string_view key, const Endpoint& bound);
// Where this machine reaches the server that was given `listen`.
Result<Endpoint> FindAddress(const std::string& folder, std::string_view key, const Endpoint& listen);

}  // namespace easy::stub
