#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

struct redisContext;

namespace easy::test {

using Words = std::vector<std::string>;

struct RedisReply {
  bool error = false;  // from Redis, or of the connection
  bool nil = false;
  std::string text;
  int64_t integer = 0;
  std::vector<RedisReply> items;

  // An array as its texts, and as the pairs of a hash.
  Words Texts() const;
  std::map<std::string, std::string> Fields() const;
};

// A blocking hiredis connection to a unix socket, made again whenever it has broken. One thread at a time.
class RedisClient {
 public:
  RedisClient(std::string socketPath, std::string password);

  RedisReply Try(const Words& command);
  // The same, but throws on an error.
  RedisReply Run(const Words& command);

 private:
  RedisReply Exchange(const Words& command);

  std::string fSocketPath;
  std::string fPassword;
  std::unique_ptr<redisContext, void (*)(redisContext*)> fContext;
};

}  // namespace easy::test
