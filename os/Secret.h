#pragma once

#include <string>
#include <string_view>

#include "os/Status.h"

namespace easy {

// The one line of a file that a server has made.
Result<std::string> ReadLine(const std::string& path);
// The same, but the file is made with a random one if need be. Processes that race get the same.
Result<std::string> ReadOrMakeSecret(const std::string& path);

// 32 hex digits that only a holder of `secret` can make for `purpose`, and that tell nothing of it.
std::string DeriveSecret(std::string_view secret, std::string_view purpose);

// The token in an Authorization header; empty if it has none.
std::string_view BearerOf(std::string_view header);

// Takes a time that tells nothing of how much of `offered` was right. Nothing is an empty secret.
bool IsSecret(std::string_view offered, std::string_view secret);

}  // namespace easy
