#include "streaming_stub/video/RtspReply.h"

#include <fmt/core.h>

#include "os/Text.h"

namespace easy::stub {
namespace {

std::string_view PhraseOf(int status) {
  switch (status) {
    case 200:
      return "OK";
    case 302:
      return "Moved Temporarily";
    case 400:
      return "Bad Request";
    case 401:
      return "Unauthorized";
    case 403:
      return "Forbidden";
    case 404:
      return "Not Found";
    case 405:
      return "Method Not Allowed";
    case 429:
      return "Too Many Requests";
    case 502:
      return "Bad Gateway";
    case 504:
      return "Gateway Timeout";
    default:
      return "Service Unavailable";
  }
}

}  // namespace

std::string RtspReply(std::string_view cseq, const Direction& direction) {
  const auto& [status, text, retryAfter] = direction;
  std::string reply = fmt::format("RTSP/1.0 {} {}\r\n", status, PhraseOf(status));
  if (ParseInteger(cseq)) reply += fmt::format("CSeq: {}\r\n", cseq);
  // GStreamer leaves a server that does not offer SETUP and PLAY, before it could be redirected.
  if (status == 200) return reply + "Public: OPTIONS, DESCRIBE, SETUP, PLAY, TEARDOWN\r\n\r\n";
  if (status == Direction::kFound) return reply + fmt::format("Location: {}\r\n\r\n", text);
  if (retryAfter > 0) reply += fmt::format("Retry-After: {}\r\n", retryAfter);
  if (status == 405) reply += "Allow: OPTIONS, DESCRIBE\r\n";
  return reply +
         fmt::format("Content-Type: text/plain\r\nContent-Length: {}\r\n\r\n{}\n", text.size() + 1, text);
}

}  // namespace easy::stub
