#include "module/redis/Script.h"

#include <fmt/format.h>
#include <openssl/sha.h>

#include <array>

namespace easy {

Script::Script(std::initializer_list<std::string_view> parts) {
  const std::string source = fmt::format("{}", fmt::join(parts, "\n"));
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  SHA1(reinterpret_cast<const unsigned char*>(source.data()), source.size(), digest.data());
  byDigest.Add("EVALSHA", fmt::format("{:02x}", fmt::join(digest, "")));
  bySource.Add("EVAL", source);
}

}  // namespace easy
