#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace easy {

// Hears what happens in Redis without our asking. Event thread only.
class RedisObserver {
 public:
  // A tracked key was written, deleted or has expired.
  virtual void OnKeyChanged(std::string_view /*key*/) {}
  // Anything may have changed unseen, or be lost: after a reconnect, a flush or a change of master.
  virtual void OnForgotten() {}
  // A message for this node. Delivery is not certain.
  virtual void OnNotice(std::string_view /*message*/) {}

 protected:
  ~RedisObserver() = default;
};

// What to hear about.
struct Watchlist {
  std::vector<std::string> prefixes;  // none may begin with another
  std::string noticeChannel;
};

}  // namespace easy
