// Any bytes give the same replies however they are split, a kept reply equals its original, and no
// error from Redis can put a line break in a log.
#include <algorithm>
#include <cstdlib>

#include "module/redis/Args.h"
#include "module/redis/KeptReply.h"
#include "module/redis/Refusal.h"
#include "module/redis/ReplyReader.h"

namespace easy {
namespace {

void Describe(Reply reply, Args& description) {
  description.Add(reply.Text(), reply.Integer(), reply.Field("id").Text(),
                  static_cast<int64_t>(reply.Size()));
  if (reply.IsError() && HasControlCharacter(Refusal(reply.Text()).message)) std::abort();
  for (size_t index = 0; index < reply.Size(); ++index) Describe(reply[index], description);
}

std::string ReadInPieces(std::string_view stream, size_t piece) {
  ReplyReader reader;
  Args seen;
  Args kept;
  Status failure;
  for (size_t at = 0; at < stream.size() && failure.Ok(); at += piece) {
    reader.Feed(stream.substr(at, piece));
    Result<std::optional<Reply>> next = reader.Next();
    for (; next.Ok() && *next; next = reader.Next()) {
      Describe(**next, seen);
      Describe(KeptReply(**next).View(), kept);
    }
    failure = next.GetStatus();
  }
  if (seen.Bytes() != kept.Bytes()) std::abort();
  return std::string(seen.Bytes()) + failure.Message();
}

}  // namespace
}  // namespace easy

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view stream(reinterpret_cast<const char*>(data), size);
  if (easy::ReadInPieces(stream, size) != easy::ReadInPieces(stream, 1 + size % 7)) std::abort();
  return 0;
}
