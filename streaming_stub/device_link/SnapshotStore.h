#pragma once

#include <functional>
#include <string>

#include "task/EventThread.h"

namespace easy::stub {

constexpr size_t kMaxSnapshotBytes = size_t{2} << 20;

// The newest picture of each channel, for a day. Files are touched on a thread of its own, and named
// by a digest of the serial, so that no device chooses a path. Call it on the event thread.
class SnapshotStore {
 public:
  // Runs on any thread. After Save() the picture is empty.
  using Done = std::function<void(Result<std::string> picture)>;

  explicit SnapshotStore(std::string folder);
  ~SnapshotStore();

  void Save(std::string_view serial, int64_t channel, std::string base64, Done done);
  void Load(std::string_view serial, int64_t channel, Done done);

 private:
  std::string PathOf(std::string_view serial, int64_t channel) const;
  Status Write(const std::string& path, std::string_view base64) const;
  TimePoint Sweep() const;

  const std::string fFolder;
  std::atomic<size_t> fQueuedBytes = 0;
  EventThread fDisk;
  FunctionTask fSweeper;
};

}  // namespace easy::stub
