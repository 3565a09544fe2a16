#pragma once

#include "streaming_stub/video/RtspReply.h"
#include "streaming_stub/video/StableUrl.h"
#include "tests/fuzz/FramerCheck.h"

namespace easy::test {

// Whether the bytes frame alike however they are split, and each request's text, sent back to it, stays
// within one well-formed response.
inline bool IsSafeAsRtsp(std::string_view stream) {
  const Framed whole = FrameInPieces(stream, stream.size(), stub::kRtspFraming);
  if (whole != FrameInPieces(stream, 1 + stream.size() % 7, stub::kRtspFraming)) return false;
  for (const stub::Frame& request : whole.frames) {
    std::string text;
    for (const auto& url :
         {stub::StableUrl::OfRtsp(request.target), stub::StableUrl::OfHls(request.target)}) {
      if (url && (url->camera.serial.empty() || url->camera.channel < 0)) return false;
      if (url) text = url->camera.serial + url->token;
    }
    if (const auto source = stub::SourceUrl::Parse(request.target)) text = source->stream;
    text.resize(std::min<size_t>(text.size(), 1024));
    const std::string reply = stub::RtspReply(request.cseq, {404, text});
    const Framed heard = FrameInPieces(reply, reply.size(), stub::kRtspFraming);
    if (heard.frames.size() != 1 || heard.frames[0].body != text + '\n') return false;
  }
  return true;
}

}  // namespace easy::test
