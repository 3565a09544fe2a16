#pragma once

#include <list>

#include "streaming_stub/api/Throttle.h"
#include "streaming_stub/video/Eviction.h"
#include "streaming_stub/video/NodeWatcher.h"
#include "streaming_stub/video/RtspReply.h"
#include "streaming_stub/video/StableUrl.h"
#include "task/Mailbox.h"

namespace easy::stub {

// Sends players to media nodes and nodes to cameras, and answers the nodes' questions. It owns the nodes'
// watchers. Event thread only, where each `done` runs once; shut the module down before this goes.
class Director {
 public:
  using Done = std::function<void(const Direction&)>;

  Director(EventThread& thread, const Module& module, const Throttle& throttle);

  // Nodes that have not changed are watched on without a break, and those that have gone are emptied.
  void Configure(const std::vector<NodeSettings>& nodes, const NodeKeys& keys, const VideoTimes& times);

  void DirectViewer(const StableUrl& url, Client client, std::string address, Done done);
  void DirectNode(const SourceUrl& url, Done done);
  // `query` names the node and has its key. The status is 200 or 401.
  void AnswerNode(std::string_view query, std::string_view body, Done done);

 private:
  struct Search {
    StableUrl url;
    Client client;
    std::string address;
    TimePoint deadline;
    Done done;
    bool hasWaitedForSeat = false;
  };
  using SearchPointer = std::shared_ptr<Search>;

  void CheckToken(const SearchPointer& search);
  void OnVerdict(const SearchPointer& search, const std::string& reason, bool isFull);
  void Refuse(const SearchPointer& search, Direction refusal);
  void Open(const SearchPointer& search);
  void Confirm(const SearchPointer& search, const std::string& name, const Stream& stream, bool isOn);
  void OnFinding(const SearchPointer& search, const std::string& name, const Stream& stream,
                 NodeWatcher::Finding finding);
  void SendToCamera(const std::string& name, const Stream& stream, const Done& done);
  void AdmitToPull(const std::string& name, const Question& question, const std::function<void(bool)>& done);
  void CheckPush(const NodeSettings& node, const Question& question, std::function<void(bool)> done) const;

  // Null when there is none, or it has another key.
  NodeWatcher* Find(std::string_view name) const;
  NodeWatcher* Authenticate(std::string_view name, std::string_view key);
  void After(Milliseconds pause, std::function<void()> work);
  TimePoint RunDelayed();

  const Module& fModule;
  const Throttle& fThrottle;
  NodeKeys fKeys;
  VideoTimes fTimes;
  Complaints fComplaints;
  std::multimap<TimePoint, std::function<void()>> fDelayed;
  FunctionTask fTimer;
  Mailbox fMailbox;
  Holders fHolders;
  Pulls fPulls;
  std::list<Eviction> fEvictions;
  std::map<std::string, std::unique_ptr<NodeWatcher>, std::less<>> fWatchers;
};

}  // namespace easy::stub
