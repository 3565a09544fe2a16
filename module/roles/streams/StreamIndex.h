#pragma once

#include <map>
#include <string>

#include "module/roles/Services.h"

namespace easy {

// The names of the live streams, shared by all nodes, with a count of them and of their viewers. It is
// written behind the calls' backs, so it only says where to look: the records are the truth. What it has
// lost comes back with each stream's next report. Event thread only.
class StreamIndex {
 public:
  explicit StreamIndex(Services& services);

  // `key` is that of the stream's record.
  void NoteLive(std::string_view key, std::string_view node, int64_t viewers);
  void NoteEnded(std::string_view key, std::string_view node);

  // The reply is the number of streams, that of their viewers, and up to `count` names.
  void List(std::string_view prefix, std::string_view cursor, int64_t count, TimePoint deadline,
            ReplyCallback done);

 private:
  struct Report {
    std::string node;
    int64_t viewers;
    TimePoint until;  // when the record expires, and so when the report is of no more use
    bool isLive;
  };
  using Reports = std::map<std::string, Report>;

  void Note(std::string_view key, std::string_view node, int64_t viewers, bool isLive);
  TimePoint Flush();

  Services& fServices;
  const std::string fNamesKey;
  const Args fKeys;
  const Script fWriting;
  const Script fListing;
  Reports fUnsent;
  TimePoint fNextFlush;  // never, while one is under way
  FunctionTask fFlusher;
};

}  // namespace easy
