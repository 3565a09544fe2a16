#pragma once

#include <string>
#include <string_view>

namespace easy::stub {

// An answer in the status codes that RTSP shares with HTTP.
struct Direction {
  static constexpr int kFound = 302;

  int status;
  std::string text;        // with kFound, where to; otherwise why not
  int64_t retryAfter = 0;  // seconds, with 429
};

// The whole response to the request that had this CSeq header.
std::string RtspReply(std::string_view cseq, const Direction& direction);

}  // namespace easy::stub
