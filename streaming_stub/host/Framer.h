#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "os/Status.h"

namespace easy::stub {

constexpr size_t kMaxHeadBytes = size_t{64} << 10;
constexpr size_t kMaxFrameBytes = size_t{4} << 20;

// RTSP frames its messages as HTTP does, under another name.
struct Framing {
  std::string_view protocol;
  size_t maxBodyBytes;
};
inline constexpr Framing kHttpFraming{"HTTP/", kMaxFrameBytes};
inline constexpr Framing kRtspFraming{"RTSP/", 16 << 10};

// A request or a response.
struct Frame {
  std::string method;  // empty in a response
  std::string target;
  std::string authorization;
  std::string body;
  std::string cseq;
  std::string userAgent;

  bool operator==(const Frame&) const = default;
};

// Cuts a stream into frames. HTTP libraries cannot: here requests and responses flow both ways, and a
// frame with no Content-Length has no body. It touches no socket, and holds no memory between frames.
class Framer {
 public:
  explicit Framer(const Framing& framing = kHttpFraming) : fFraming(&framing) {}

  void Append(std::string_view bytes);

  // The next frame, or nothing until more has come. After a failure the stream makes no more sense.
  Result<std::optional<Frame>> Next();

  size_t Buffered() const { return fBuffer.size() - fStart; }
  // True once for a frame whose sender waits for "100 Continue" before it sends the body.
  bool TakeContinue() { return fPart == Part::kBody && std::exchange(fAwaitsContinue, false); }

 private:
  Status ReadHead();
  Status ReadStartLine(std::string_view line);
  Status ReadHeader(std::string_view line);

  enum class Part : uint8_t { kStartLine, kHeaders, kBody };

  const Framing* fFraming;
  std::string fBuffer;
  size_t fStart = 0;    // bytes before this are dealt with
  size_t fScanned = 0;  // bytes after fStart that hold no line end
  size_t fHeadBytes = 0;
  Part fPart = Part::kStartLine;
  bool fAwaitsContinue = false;
  std::optional<size_t> fBodyBytes;
  Frame fFrame;
};

}  // namespace easy::stub
