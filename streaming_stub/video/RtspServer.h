#pragma once

#include <functional>

#include "streaming_stub/host/Framer.h"
#include "streaming_stub/host/Listener.h"
#include "streaming_stub/video/RtspReply.h"

namespace easy::stub {

// Speaks just enough RTSP to send a client elsewhere. Event thread only.
class RtspServer {
 public:
  // Is given each DESCRIBE with its sender's address, and must answer exactly once, on the event thread.
  using Director = std::function<void(const Frame&, std::string, std::function<void(const Direction&)>)>;

  RtspServer(EventThread& thread, Listener listener, Director director);
  ~RtspServer();

 private:
  class Client;

  EventThread& fThread;
  Listener fListener;
  const Director fDirector;
  OSQueue<Client> fClients;
};

}  // namespace easy::stub
