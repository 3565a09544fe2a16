#pragma once

#include <string>
#include <string_view>

#include "os/Status.h"

namespace easy {

// The line in the file, which is made with a random one if need be. Processes that race get the same.
Result<std::string> ReadOrMakeSecret(const std::string& path);

// 32 hex digits that only a holder of `secret` can make for `purpose`, and that tell nothing of it.
std::string DeriveSecret(std::string_view secret, std::string_view purpose);

}  // namespace easy
