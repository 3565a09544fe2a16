#pragma once

#include "LuaScripts.h"
#include "module/core/Batcher.h"

namespace easy {

// Reads the same fields of many hashes, each with its time to live. Event thread only.
class RecordReader {
 public:
  RecordReader(Router& router, const Args& fields)
      : fBatcher(router, {lua::read_records}, Batcher::Always(fields)) {
    fBatcher.SetWidth(fields.Count() + 1);
  }

  // The reply has the values, which read as nil when the key is missing or of another type.
  void Read(std::string_view key, TimePoint deadline, ReplyCallback done) {
    fBatcher.Join(key, deadline, std::move(done)).keys.Add(key);
  }

  // When a record that was asked for at `askedAt` expires, at the earliest.
  static TimePoint ExpiryOf(Reply record, TimePoint askedAt) {
    constexpr Milliseconds kLongest = std::chrono::years(1);
    const Milliseconds left(record[record.Size() - 1].Integer());
    return askedAt + (left.count() < 0 ? kLongest : std::min(left, kLongest));
  }

 private:
  Batcher fBatcher;
};

}  // namespace easy
