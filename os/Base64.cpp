#include "os/Base64.h"

#include <openssl/evp.h>

#include <memory>

namespace easy {
namespace {

const unsigned char* Bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}
unsigned char* WritableBytes(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

}  // namespace

std::optional<std::string> DecodeBase64(std::string_view text) {
  const std::unique_ptr<EVP_ENCODE_CTX, void (*)(EVP_ENCODE_CTX*)> decoder(EVP_ENCODE_CTX_new(),
                                                                           EVP_ENCODE_CTX_free);
  EVP_DecodeInit(decoder.get());
  std::string bytes(text.size(), '\0');
  int size = 0;
  int tail = 0;
  // OpenSSL takes a dash for the end of a PEM block, and would drop the rest without a word.
  if (text.find('-') != std::string_view::npos ||
      EVP_DecodeUpdate(decoder.get(), WritableBytes(bytes), &size, Bytes(text),
                       static_cast<int>(text.size())) < 0 ||
      EVP_DecodeFinal(decoder.get(), WritableBytes(bytes) + size, &tail) < 0) {
    return std::nullopt;
  }
  bytes.resize(size + tail);
  return bytes;
}

std::string EncodeBase64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(EVP_EncodeBlock(WritableBytes(text), Bytes(bytes), static_cast<int>(bytes.size())));
  return text;
}

}  // namespace easy
