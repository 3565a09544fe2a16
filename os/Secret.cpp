#include "os/Secret.h"

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <unistd.h>

#include <array>

#include "os/File.h"
#include "os/Text.h"

namespace easy {

Result<std::string> ReadLine(const std::string& path) {
  Result<std::string> line = ReadFile(path, 4096);
  if (!line.Ok()) return line;
  line->erase(line->find_last_not_of(" \t\r\n") + 1);
  if (!line->empty()) return line;
  return Status(Status::kFailed, path + " is empty; remove it, and the server makes a new one");
}

Result<std::string> ReadOrMakeSecret(const std::string& path) {
  if (access(path.c_str(), F_OK) != 0) {
    const std::string draft = path + "." + RandomHex(4);
    if (Status written = WriteFileAtomically(draft, RandomHex(32) + '\n'); !written.Ok()) return written;
    // Unlike a rename, a link replaces nothing. Not every file system has links.
    if (link(draft.c_str(), path.c_str()) != 0 && errno != EEXIST) rename(draft.c_str(), path.c_str());
    unlink(draft.c_str());
  }
  return ReadLine(path);
}

std::string DeriveSecret(std::string_view secret, std::string_view purpose) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  if (HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
           reinterpret_cast<const unsigned char*>(purpose.data()), purpose.size(), digest.data(),
           nullptr) == nullptr) {
    throw std::runtime_error("OpenSSL has no HMAC-SHA256");
  }
  return fmt::format("{:02x}", fmt::join(digest.begin(), digest.begin() + 16, ""));
}

std::string_view BearerOf(std::string_view header) {
  if (!EqualsIgnoringCase(TakeUntil(header, ' '), "Bearer")) return {};
  return header.substr(std::min(header.find_first_not_of(' '), header.size()));
}

bool IsSecret(std::string_view offered, std::string_view secret) {
  return !secret.empty() && offered.size() == secret.size() &&
         CRYPTO_memcmp(offered.data(), secret.data(), secret.size()) == 0;
}

}  // namespace easy
