#pragma once

#include <hiredis/hiredis.h>

#include <cstdint>
#include <functional>
#include <string_view>

#include "os/Status.h"
#include "os/Text.h"

namespace easy {

// A view of one reply, valid during the callback that is given it. Asking for what is not there
// gives nil, empty text or 0, so a damaged record needs no checks to be read safely.
class Reply {
 public:
  explicit Reply(const redisReply* raw = nullptr) : fRaw(raw) {}

  bool IsError() const { return Is(REDIS_REPLY_ERROR); }
  bool IsArray() const { return Is(REDIS_REPLY_ARRAY); }
  bool IsInteger() const { return Is(REDIS_REPLY_INTEGER); }
  bool IsText() const { return Is(REDIS_REPLY_STRING) || Is(REDIS_REPLY_STATUS); }

  std::string_view Text() const {
    return IsText() || IsError() ? std::string_view(fRaw->str, fRaw->len) : std::string_view();
  }
  int64_t Integer() const { return IsInteger() ? fRaw->integer : ParseInteger(Text()).value_or(0); }

  size_t Size() const { return IsArray() ? fRaw->elements : 0; }
  Reply operator[](size_t index) const { return Reply(index < Size() ? fRaw->element[index] : nullptr); }

  // Some of an array's elements, which must all be there, as an array to make a Reply of.
  redisReply Slice(size_t first, size_t count) const {
    return {.type = REDIS_REPLY_ARRAY, .elements = count, .element = fRaw->element + first};
  }

  // Part of a text, likewise.
  static redisReply MakeText(std::string_view text) {
    return {.type = REDIS_REPLY_STRING, .len = text.size(), .str = const_cast<char*>(text.data())};
  }

  // In an array of names and values, the value of `name`.
  Reply Field(std::string_view name) const {
    size_t index = 0;
    while (index < Size() && (*this)[index].Text() != name) index += 2;
    return (*this)[index + 1];
  }

 private:
  bool Is(int type) const { return fRaw != nullptr && fRaw->type == type; }

  const redisReply* fRaw;
};

using ReplyCallback = std::function<void(const Result<Reply>&)>;

}  // namespace easy
