#include "streaming_stub/host/Framer.h"

#include <fmt/core.h>

#include <algorithm>

#include "os/Text.h"

namespace easy::stub {
namespace {

// NUL is among them because some devices send the one that ends their C string.
constexpr std::string_view kBlanks{" \t\r\0", 4};

std::string_view Trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

Status Malformed(std::string problem) { return {Status::kInvalid, std::move(problem)}; }

Status TooLarge(std::string_view part, size_t limit) {
  return {Status::kTooLarge, fmt::format("the {} is larger than the limit of {} bytes", part, limit)};
}

}  // namespace

void Framer::Append(std::string_view bytes) {
  if (fStart >= Buffered()) fBuffer.erase(0, std::exchange(fStart, 0));
  fBuffer += bytes;
}

Result<std::optional<Frame>> Framer::Next() {
  if (Status head = ReadHead(); !head.Ok()) return head;
  std::optional<Frame> frame;
  if (const size_t size = fBodyBytes.value_or(0); fPart == Part::kBody && Buffered() >= size) {
    frame = std::exchange(fFrame, {});
    frame->body.assign(fBuffer, fStart, size);
    fStart += size;
    fHeadBytes = 0;
    fPart = Part::kStartLine;
    fAwaitsContinue = false;
    fBodyBytes.reset();
  }
  if (Buffered() == 0) {
    std::string().swap(fBuffer);
    fStart = 0;
  }
  return frame;
}

Status Framer::ReadHead() {
  while (fPart != Part::kBody) {
    const std::string_view unread = std::string_view(fBuffer).substr(fStart);
    const size_t end = unread.find('\n', fScanned);
    fScanned = std::min(end, unread.size());
    if (fHeadBytes + fScanned >= kMaxHeadBytes) return TooLarge("head", kMaxHeadBytes);
    if (end == std::string_view::npos) break;
    fStart += end + 1;
    fHeadBytes += end + 1;
    fScanned = 0;
    const std::string_view line = Trimmed(unread.substr(0, end));
    if (Status read = fPart == Part::kStartLine ? ReadStartLine(line) : ReadHeader(line); !read.Ok())
      return read;
  }
  return {};
}

Status Framer::ReadStartLine(std::string_view line) {
  if (line.empty()) return {};
  fPart = Part::kHeaders;
  const std::string_view protocol = fFraming->protocol;
  if (line.starts_with(protocol)) return {};
  const size_t first = line.find(' ');
  const size_t last = line.rfind(' ');
  if (first == last || !line.substr(last + 1).starts_with(protocol)) {
    return Malformed(fmt::format("the message does not begin with an {} request line or status line",
                                 protocol.substr(0, protocol.size() - 1)));
  }
  fFrame.method = line.substr(0, first);
  fFrame.target = Trimmed(line.substr(first, last - first));
  return {};
}

Status Framer::ReadHeader(std::string_view line) {
  if (line.empty()) {
    fPart = Part::kBody;
    return {};
  }
  const size_t colon = line.find(':');
  if (colon == std::string_view::npos) return Malformed("a header has no colon");
  const std::string_view name = Trimmed(line.substr(0, colon));
  const std::string_view value = Trimmed(line.substr(colon + 1));
  if (EqualsIgnoringCase(name, "Content-Length")) {
    const int64_t size = ParseInteger(value).value_or(-1);
    if (size < 0 || std::cmp_not_equal(fBodyBytes.value_or(size), size)) {
      return Malformed("Content-Length must be one whole number");
    }
    if (std::cmp_greater(size, fFraming->maxBodyBytes)) return TooLarge("body", fFraming->maxBodyBytes);
    fBodyBytes = size;
  } else if (EqualsIgnoringCase(name, "Transfer-Encoding")) {
    return Malformed("Transfer-Encoding is not supported; send Content-Length");
  } else if (EqualsIgnoringCase(name, "Authorization")) {
    fFrame.authorization = value;
  } else if (EqualsIgnoringCase(name, "CSeq")) {
    fFrame.cseq = value;
  } else if (EqualsIgnoringCase(name, "User-Agent")) {
    fFrame.userAgent = value;
  } else if (EqualsIgnoringCase(name, "Expect")) {
    fAwaitsContinue = true;
  }
  return {};
}

}  // namespace easy::stub
