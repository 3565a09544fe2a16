#pragma once

#include <map>

#include "os/OSMutex.h"
#include "streaming_stub/host/Module.h"
#include "streaming_stub/video/MediaMtx.h"
#include "streaming_stub/video/NodeKeys.h"

namespace easy::stub {

// Puts one node's viewers before the module: when the node asks, and, as it never asks again about an RTSP
// player, at each poll. For any thread.
class Usher {
 public:
  Usher(const Module& module, NodeKeys keys, std::string node);

  // `done` runs on any thread.
  void Admit(const Question& question, std::function<void(bool isAllowed)> done);
  // Kicks the players who may no longer watch, and ends the playbacks of those who have left. It blocks.
  void Review(MediaMtx& server);
  // The node has died, and its viewers will want their seats elsewhere.
  void ReleaseAll();

 private:
  struct Seat {
    std::string viewer;
    std::string starter;  // who it is, until it is seen to play
    TimePoint since;
  };

  // Answers may come after the usher has gone.
  struct Seats {
    OSMutex mutex;
    std::map<std::string, Seat> byConnection;
    std::map<std::string, std::string> starting;  // connections, by starter
  };

  struct Session {
    TimePoint firstSeen = Now();
    bool hasPlayed = false;
  };

  void ReleaseEarlierAttempt(const std::string& starter, const std::string& connection);
  void Judge(MediaMtx& server, const Player& player, const Session& session);
  std::vector<std::string> SeatedBefore(TimePoint when) const;
  void Release(const std::string& connection);

  const Module& fModule;
  const NodeKeys fKeys;
  const std::string fNode;
  const std::shared_ptr<Seats> fSeats = std::make_shared<Seats>();
  std::map<std::string, Session> fSessions;  // of the last review, and only for its thread
};

}  // namespace easy::stub
