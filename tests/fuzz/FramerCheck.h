#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "streaming_stub/host/Framer.h"

namespace easy::test {

// All that a framer makes of a stream.
struct Framed {
  std::vector<stub::Frame> frames;
  std::string failure;

  bool operator==(const Framed&) const = default;
};

// Feeds `stream` in pieces of `piece` bytes.
inline Framed FrameInPieces(std::string_view stream, size_t piece,
                            const stub::Framing& framing = stub::kHttpFraming) {
  stub::Framer framer(framing);
  Framed framed;
  for (size_t at = 0; at < stream.size() && framed.failure.empty(); at += piece) {
    framer.Append(stream.substr(at, piece));
    Result<std::optional<stub::Frame>> next = framer.Next();
    for (; next.Ok() && *next; next = framer.Next()) framed.frames.push_back(std::move(**next));
    framed.failure = next.GetStatus().Message();
  }
  return framed;
}

}  // namespace easy::test
