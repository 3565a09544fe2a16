#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string_view>

struct redisContext;
struct redisReply;

namespace easy::bench {

using Command = std::initializer_list<std::string_view>;

// One blocking hiredis connection to a loopback port, for one thread at a time. Any failure throws.
class Hiredis {
 public:
  class Reply {
   public:
    explicit Reply(redisReply* reply);
    int64_t Integer() const;
    std::string_view Text() const;
    size_t Size() const;
    std::string_view At(size_t index) const;  // empty for a nil

   private:
    std::unique_ptr<redisReply, void (*)(void*)> fReply;
  };

  explicit Hiredis(uint16_t port);

  // One round trip, which also settles whatever was queued.
  Reply Call(Command command);

  // Pipelines a command whose reply matters only if it is an error.
  void Queue(Command command);
  void Settle();

  // Pipelining by hand: one Receive() for each Append().
  void Append(Command command);
  Reply Receive();

 private:
  std::unique_ptr<redisContext, void (*)(redisContext*)> fContext;
  size_t fQueued = 0;
};

}  // namespace easy::bench
