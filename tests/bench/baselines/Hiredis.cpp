#include "tests/bench/baselines/Hiredis.h"

#include <hiredis/hiredis.h>

#include <array>

#include "tests/bench/harness/Verdict.h"

namespace easy::bench {
namespace {

constexpr size_t kMaxArguments = 16;
constexpr size_t kMaxQueued = 1000;

std::string_view TextOf(const redisReply& reply) { return {reply.str, reply.len}; }

}  // namespace

Hiredis::Reply::Reply(redisReply* reply) : fReply(reply, &freeReplyObject) {
  Require(reply->type != REDIS_REPLY_ERROR, "Redis answered {}", Text());
}

int64_t Hiredis::Reply::Integer() const { return fReply->integer; }
std::string_view Hiredis::Reply::Text() const { return TextOf(*fReply); }
size_t Hiredis::Reply::Size() const { return fReply->elements; }

std::string_view Hiredis::Reply::At(size_t index) const {
  Require(index < Size(), "a reply has only {} elements", Size());
  return TextOf(*fReply->element[index]);
}

Hiredis::Hiredis(uint16_t port) : fContext(redisConnect("127.0.0.1", port), &redisFree) {
  Require(fContext && fContext->err == 0, "cannot connect to Redis on port {}", port);
  Require(redisSetTimeout(fContext.get(), {.tv_sec = 30}) == REDIS_OK, "cannot set a socket timeout");
}

Hiredis::Reply Hiredis::Call(Command command) {
  Settle();
  Append(command);
  return Receive();
}

void Hiredis::Queue(Command command) {
  Append(command);
  if (++fQueued == kMaxQueued) Settle();
}

void Hiredis::Settle() {
  for (; fQueued > 0; --fQueued) Receive();
}

void Hiredis::Append(Command command) {
  std::array<const char*, kMaxArguments> arguments{};
  std::array<size_t, kMaxArguments> sizes{};
  int count = 0;
  for (const std::string_view argument : command) {
    arguments.at(count) = argument.data();
    sizes.at(count++) = argument.size();
  }
  const int status = redisAppendCommandArgv(fContext.get(), count, arguments.data(), sizes.data());
  Require(status == REDIS_OK, "hiredis: {}", fContext->errstr);
}

Hiredis::Reply Hiredis::Receive() {
  void* reply = nullptr;
  Require(redisGetReply(fContext.get(), &reply) == REDIS_OK, "hiredis: {}", fContext->errstr);
  return Reply(static_cast<redisReply*>(reply));
}

}  // namespace easy::bench
