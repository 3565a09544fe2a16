#include "tests/support/RedisClient.h"

#include <hiredis/hiredis.h>
#include <poll.h>

#include <stdexcept>

namespace easy::test {
namespace {

constexpr timeval kReplyTimeout{30, 0};

RedisReply Copy(const redisReply& reply) {
  RedisReply copy{.error = reply.type == REDIS_REPLY_ERROR,
                  .nil = reply.type == REDIS_REPLY_NIL,
                  .text = reply.str != nullptr ? std::string(reply.str, reply.len) : "",
                  .integer = reply.integer};
  for (size_t i = 0; i < reply.elements; ++i) copy.items.push_back(Copy(*reply.element[i]));
  return copy;
}

// Between commands, a socket is readable only when the server has closed it.
bool IsUsable(const redisContext* context) {
  if (context == nullptr || context->err != 0) return false;
  pollfd watch{context->fd, POLLIN, 0};
  return poll(&watch, 1, 0) == 0;
}

}  // namespace

Words RedisReply::Texts() const {
  Words texts;
  for (const RedisReply& item : items) texts.push_back(item.text);
  return texts;
}

std::map<std::string, std::string> RedisReply::Fields() const {
  std::map<std::string, std::string> fields;
  for (size_t i = 0; i + 1 < items.size(); i += 2) fields[items[i].text] = items[i + 1].text;
  return fields;
}

RedisClient::RedisClient(std::string socketPath, std::string password)
    : fSocketPath(std::move(socketPath)), fPassword(std::move(password)), fContext(nullptr, redisFree) {}

RedisReply RedisClient::Try(const Words& command) {
  if (!IsUsable(fContext.get())) {
    fContext.reset(redisConnectUnix(fSocketPath.c_str()));
    if (fContext->err != 0) return {.error = true, .text = fContext->errstr};
    redisSetTimeout(fContext.get(), kReplyTimeout);
    if (!fPassword.empty()) Exchange({"AUTH", fPassword});
  }
  return Exchange(command);
}

RedisReply RedisClient::Run(const Words& command) {
  RedisReply reply = Try(command);
  if (reply.error) throw std::runtime_error(command.front() + " failed: " + reply.text);
  return reply;
}

RedisReply RedisClient::Exchange(const Words& command) {
  std::vector<const char*> words;
  std::vector<size_t> sizes;
  for (const std::string& word : command) {
    words.push_back(word.data());
    sizes.push_back(word.size());
  }
  const std::unique_ptr<void, void (*)(void*)> reply(
      redisCommandArgv(fContext.get(), static_cast<int>(words.size()), words.data(), sizes.data()),
      freeReplyObject);
  if (!reply) return {.error = true, .text = fContext->errstr};
  return Copy(*static_cast<const redisReply*>(reply.get()));
}

}  // namespace easy::test
