// No bytes pass as a token unless the key signed them, and whatever claims it signed read as a viewer
// who can be named and whose token can be made again.
#include <cstdlib>

#include "module/roles/viewing/Token.h"
#include "os/Text.h"
#include "tests/support/Mint.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using easy::test::Base64Url, easy::test::kTokenKey, easy::test::Mint;
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  const std::string anyHeader =
      Base64Url(bytes) + '.' + Base64Url(R"({"sub":"a","serial":"s","channel":1,"exp":1})") + '.';
  if (easy::ReadToken(bytes, kTokenKey) || easy::ReadToken(anyHeader, kTokenKey)) std::abort();

  const std::optional<easy::TokenClaims> claims = easy::ReadToken(Mint(bytes), kTokenKey);
  if (!claims) return 0;
  if (claims->viewer.empty() || !easy::IsUtf8(claims->viewer)) std::abort();
  const easy::Result<std::string> token = easy::SignToken(*claims, kTokenKey);
  if (!token.Ok()) return 0;
  const std::optional<easy::TokenClaims> again = easy::ReadToken(*token, kTokenKey);
  if (!again || again->viewer != claims->viewer || again->serial != claims->serial) std::abort();
  return 0;
}
