#pragma once

#include <string>
#include <vector>

#include "module/redis/Reply.h"

namespace easy {

// A copy of a reply, to be read after its callback has returned.
class KeptReply {
 public:
  explicit KeptReply(Reply reply) : fText(reply.Text()) {
    fItems.reserve(reply.Size());
    for (size_t index = 0; index < reply.Size(); ++index) fItems.emplace_back(reply[index]);
    fRaw.type = reply.IsArray()     ? REDIS_REPLY_ARRAY
                : reply.IsInteger() ? REDIS_REPLY_INTEGER
                : reply.IsText()    ? REDIS_REPLY_STRING
                : reply.IsError()   ? REDIS_REPLY_ERROR
                                    : REDIS_REPLY_NIL;
    if (reply.IsInteger()) fRaw.integer = reply.Integer();
  }

  // Valid until this is moved or destroyed.
  Reply View() { return Reply(Point()); }

 private:
  redisReply* Point() {
    fElements.clear();
    for (KeptReply& item : fItems) fElements.push_back(item.Point());
    fRaw.str = fText.data();
    fRaw.len = fText.size();
    fRaw.element = fElements.data();
    fRaw.elements = fElements.size();
    return &fRaw;
  }

  std::string fText;
  std::vector<KeptReply> fItems;
  std::vector<redisReply*> fElements;
  redisReply fRaw{};
};

}  // namespace easy
