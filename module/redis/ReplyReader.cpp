#include "module/redis/ReplyReader.h"

#include <new>

namespace easy {
namespace {

const redisReplyObjectFunctions& StockFunctions() {
  static const redisReplyObjectFunctions kStock =
      *std::unique_ptr<redisReader, void (*)(redisReader*)>(redisReaderCreate(), redisReaderFree)->fn;
  return kStock;
}

// hiredis reserves an array as soon as it has read the count, whatever that is.
redisReplyObjectFunctions* LimitedFunctions() {
  static const redisReplyObjectFunctions kLimited = [] {
    redisReplyObjectFunctions functions = StockFunctions();
    functions.createArray = [](const redisReadTask* task, auto count) -> void* {
      int depth = 0;
      for (const redisReadTask* outer = task; outer != nullptr; outer = outer->parent) ++depth;
      const bool fits =
          depth <= ReplyReader::kMaxDepth && static_cast<int64_t>(count) <= ReplyReader::kMaxElements;
      return fits ? StockFunctions().createArray(task, count) : nullptr;
    };
    return functions;
  }();
  return const_cast<redisReplyObjectFunctions*>(&kLimited);  // hiredis only reads them
}

}  // namespace

ReplyReader::ReplyReader()
    : fReader(redisReaderCreateWithFunctions(LimitedFunctions()), redisReaderFree),
      fReply(nullptr, freeReplyObject) {
  if (!fReader) throw std::bad_alloc();
}

void ReplyReader::Feed(std::string_view bytes) {
  fUnansweredBytes += bytes.size();
  redisReaderFeed(fReader.get(), bytes.data(), bytes.size());  // a failure shows in Next()
}

Result<std::optional<Reply>> ReplyReader::Next() {
  void* reply = nullptr;
  const bool parsed = redisReaderGetReply(fReader.get(), &reply) == REDIS_OK;
  fReply.reset(reply);
  if (reply != nullptr) {
    fUnansweredBytes = 0;
    return std::optional(Reply(static_cast<const redisReply*>(reply)));
  }
  if (!parsed && fReader->err != REDIS_ERR_OOM) {
    return Status(Status::kFailed, "its answer is not in the Redis protocol; check the address and port");
  }
  if (!parsed || fUnansweredBytes > kMaxReplyBytes || fReader->len - fReader->pos > kMaxTextBytes) {
    return Status(Status::kFailed, "it sent a reply that is too large or too deeply nested");
  }
  return std::optional<Reply>();
}

}  // namespace easy
