#pragma once

#include <condition_variable>
#include <thread>

#include "streaming_stub/video/SourceGuard.h"
#include "streaming_stub/video/StreamReporter.h"
#include "streaming_stub/video/Usher.h"

namespace easy::stub {

// One media node, and the thread that polls it, so that a slow node holds up no other. For any thread.
class NodeWatcher {
 public:
  enum class Finding : uint8_t { kDead, kAbsent, kLive };
  using Found = std::function<void(Finding)>;

  NodeWatcher(const Module& module, Holders& holders, Pulls& pulls, NodeSettings node, const NodeKeys& keys,
              const VideoTimes& times);
  ~NodeWatcher();

  const NodeSettings& Node() const { return fNode; }
  const std::string& Key() const { return fKey; }
  Usher& GetUsher() { return fUsher; }

  // Asks the node now, for a viewer. `isOn` is what the module believes. `done` runs once, on any thread.
  void Find(const Stream& stream, bool isOn, Found done);
  // The node has begun to pull this.
  void Expect(const Stream& stream);
  // Brings the next poll forward.
  void Hurry();

 private:
  struct Wanted {
    bool isOn = false;
    std::vector<Found> askers;
  };

  struct Inbox {
    std::map<Stream, Wanted> wanted;
    std::vector<Stream> expected;
    bool isHurried = false;
    bool isStopping = false;
  };

  void Run();
  Inbox AwaitWork();
  Finding Look(const Stream& stream, bool isOn);
  void Poll(bool isRegular);
  void NoteHealth(const Status& status);

  const Module& fModule;
  const NodeSettings fNode;
  const std::string fKey;
  const VideoTimes fTimes;
  Usher fUsher;

  std::mutex fMutex;
  std::condition_variable fWoken;
  Inbox fInbox;  // guarded by the mutex

  MediaMtx fServer;
  StreamReporter fStreams;
  SourceGuard fSources;
  std::optional<Status> fHealth;  // nothing before the first poll
  TimePoint fPolledAt;
  TimePoint fNextRegularPoll;
  std::thread fThread;
};

}  // namespace easy::stub
