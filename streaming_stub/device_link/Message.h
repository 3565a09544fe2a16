// EasyCMS's messages: JSON in an envelope, every scalar a string.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "streaming_stub/api/Json.h"

namespace easy::stub {

// EasyCMS's ErrorNum.
enum class ErrorNum : uint16_t {
  kOk = 200,
  kBadRequest = 400,
  kUnauthorized = 401,
  kForbidden = 403,
  kNotFound = 404,
  kTimeout = 408,
  kConflict = 409,
  kInternal = 500,
  kNotImplemented = 501,
  kUnavailable = 503,
  kDeviceNotFound = 603,
  kDeviceFailure = 701,
};

constexpr std::string_view kRequestLine = "POST / HTTP/1.1";
// The only status line that every device can parse.
constexpr std::string_view kOkLine = "HTTP/1.1 200 OK";

struct Message {
  // Strings that are not good JSON in UTF-8 are repaired, as TextRepair.h says.
  static Result<Message> Parse(std::string_view text);
  static Message Request(std::string_view type, std::string_view cseq, Json body);
  static Message Ack(std::string_view type, std::string_view cseq, ErrorNum error, Json body);

  std::string Type() const;
  std::string CSeq() const;

  // The whole frame. `headers` are further lines, each with its line end.
  std::string Encode(std::string_view startLine, std::string_view headers = {}) &&;

  Json header;
  Json body;  // null when there is none
};

// A string or number as text. Empty if `object` has no such key, or something else under it.
std::string Scalar(const Json& object, std::string_view key);

std::string EncodeFrame(std::string_view startLine, std::string_view headers, std::string_view contentType,
                        std::string_view body);

}  // namespace easy::stub
