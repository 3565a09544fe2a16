// Any bytes frame alike however they are split, and any message that parses survives being sent on.
#include <cstdlib>

#include "os/Base64.h"
#include "streaming_stub/device_link/Message.h"
#include "tests/fuzz/FramerCheck.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using easy::stub::Message;
  const std::string_view stream(reinterpret_cast<const char*>(data), size);
  const easy::test::Framed whole = easy::test::FrameInPieces(stream, size);
  if (whole != easy::test::FrameInPieces(stream, 1 + size % 7)) std::abort();

  std::vector<std::string_view> bodies{stream};
  for (const easy::stub::Frame& frame : whole.frames) bodies.push_back(frame.body);
  for (const std::string_view body : bodies) {
    (void)easy::DecodeBase64(body);
    easy::Result<Message> message = Message::Parse(body);
    if (!message.Ok()) continue;
    const std::string type = message->Type();
    const std::string sent = std::move(*message).Encode(easy::stub::kOkLine);
    const easy::Result<Message> again =
        Message::Parse(easy::test::FrameInPieces(sent, sent.size()).frames.at(0).body);
    if (!again.Ok() || again->Type() != type) std::abort();
  }
  return 0;
}
