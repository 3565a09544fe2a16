#include "streaming_stub/video/Eviction.h"

#include "streaming_stub/host/Log.h"

namespace easy::stub {
namespace {

// Another server may still be sending viewers there.
constexpr int kMostRounds = 10;

}  // namespace

Eviction::Eviction(NodeSettings node, std::string key)
    : fNode(std::move(node)),
      fServer(fNode, std::move(key)),
      fThread(StartQuietThread("easy-evict", [this] { Run(); })) {}

Eviction::~Eviction() {
  fServer.Abort();
  fThread.join();
}

void Eviction::Run() {
  if (const Status emptied = KickAll(); !emptied.Ok()) {
    Log(LogLevel::kWarning, "the removed media node {} may still have viewers, as {}; stop its MediaMTX",
        fNode.name, emptied.Message());
  }
  fIsOver = true;
}

Status Eviction::KickAll() {
  for (int round = 0; round < kMostRounds; ++round) {
    const Result<std::set<std::string>> sessions = fServer.Sessions();
    if (!sessions.Ok() || sessions->empty()) return sessions.GetStatus();
    for (const std::string& session : *sessions) fServer.Kick(session);
  }
  return {Status::kFailed, "it does not become empty"};
}

}  // namespace easy::stub
