#pragma once

#include <openssl/hmac.h>

#include <algorithm>
#include <string>

#include "tests/support/Viewing.h"

namespace easy::test {

inline std::string Base64Url(std::string_view bytes) {
  std::string text(4 * bytes.size() / 3 + 4, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()),
                              static_cast<int>(bytes.size())));
  std::erase(text, '=');
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

// As an operator's app would make it, with none of the product's code.
inline std::string Mint(const std::string& claims, const std::string& key = kTokenKey,
                        const std::string& alg = "HS256") {
  const std::string text = Base64Url(R"({"alg":")" + alg + R"(","typ":"JWT"})") + "." + Base64Url(claims);
  unsigned char digest[32];
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
       reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest, nullptr);
  return text + "." + (alg == "none" ? "" : Base64Url({reinterpret_cast<char*>(digest), sizeof digest}));
}

}  // namespace easy::test
