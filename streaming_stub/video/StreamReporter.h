#pragma once

#include <map>

#include "os/OSMutex.h"
#include "streaming_stub/host/Module.h"
#include "streaming_stub/video/Media.h"

namespace easy::stub {

// Which node speaks for each camera: the first that was seen to have it, as others may relay it from
// there. For any thread.
class Holders {
 public:
  bool Claim(const CameraId& camera, const std::string& node);
  void Release(const CameraId& camera, const std::string& node);
  // Empty when no node has it.
  std::string Find(const CameraId& camera);

 private:
  OSMutex fMutex;
  std::map<CameraId, std::string> fNodes;
};

// Tells the module what one node's polls show of its streams, and stops pushes that nobody watches.
// Only for the thread that polls the node.
class StreamReporter {
 public:
  StreamReporter(const Module& module, Holders& holders, std::string node, const VideoTimes& times);
  ~StreamReporter() { OnNodeLost(); }

  // Between regular polls, only news is reported.
  void OnPoll(const std::vector<LiveStream>& streams, bool isRegular);
  // The streams' records are void with the node's, and are kept for if it was only slow.
  void OnNodeLost();

  bool Knows(const Stream& stream) const { return fKnown.contains(stream); }
  // A viewer is on the way to it.
  void KeepOn(const Stream& stream);
  // Ends a record from before this server's start.
  void EndUnknown(const Stream& stream) const;
  // Times its start.
  void Expect(const Stream& stream) { fExpected.try_emplace(stream, Now()); }
  bool IsExpecting() const { return !fExpected.empty(); }

 private:
  struct Known {
    std::string publisher;
    std::string reportedAs;  // empty until it is reported
    int64_t bytes = 0;
    TimePoint reportedAt;
    TimePoint wantedAt = Now();
    int64_t poll = 0;  // the last that showed it
    std::shared_ptr<std::atomic<bool>> isSuperseded = std::make_shared<std::atomic<bool>>();
  };

  void Report(const LiveStream& live, Known& known, bool isDue);
  void StopIfIdle(const LiveStream& live, Known& known) const;
  void End(const Stream& stream, std::string_view publisher) const;
  void SettleStarts();

  const Module& fModule;
  Holders& fHolders;
  const std::string fNode;
  const VideoTimes fTimes;
  int64_t fPolls = 0;
  size_t fRegularPolls = 0;
  std::map<Stream, Known> fKnown;
  std::map<Stream, TimePoint> fExpected;  // since when
};

}  // namespace easy::stub
