#pragma once

#include <hiredis/hiredis.h>

#include <memory>
#include <optional>
#include <string_view>

#include "module/redis/Reply.h"

namespace easy {

// Turns a connection's bytes into replies, with the limits that hiredis lacks. It touches no socket.
class ReplyReader {
 public:
  // hiredis moves its whole buffer as it parses, so larger feeds cost quadratic time.
  static constexpr size_t kFeedBytes = size_t{16} * 1024;
  static constexpr size_t kMaxReplyBytes = size_t{256} * 1024 * 1024;
  static constexpr int64_t kMaxElements = 1 << 20;
  static constexpr int kMaxDepth = 6;
  static constexpr size_t kMaxTextBytes = size_t{8} * 1024 * 1024;

  ReplyReader();

  void Feed(std::string_view bytes);

  // The next whole reply, valid until the next call, or nothing when more bytes are needed.
  // After a failure the stream is of no more use.
  Result<std::optional<Reply>> Next();

 private:
  std::unique_ptr<redisReader, void (*)(redisReader*)> fReader;
  std::unique_ptr<void, void (*)(void*)> fReply;
  size_t fUnansweredBytes = 0;
};

}  // namespace easy
