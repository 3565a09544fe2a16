#include "streaming_stub/video/RtspServer.h"

#include <event2/listener.h>

#include <array>

#include "streaming_stub/host/Address.h"
#include "task/Socket.h"

namespace easy::stub {
namespace {

// A player needs two requests, and one that asks for credentials a few more.
constexpr int kMostRequests = 32;
constexpr Milliseconds kRequestWithin{10'000};

}  // namespace

// One connection, with one request in hand at a time. It deletes itself.
class RtspServer::Client final : public Task {
 public:
  Client(RtspServer& server, FileDescriptor descriptor, IpAddress peer)
      : Task(server.fThread), fServer(server), fPeer(peer), fSocket(*this, std::move(descriptor)) {
    server.fClients.EnQueue(fElem);
    Signal(kStartEvent);
  }

 private:
  int64_t Run() override {
    if ((GetEvents() & kReadEvent) != 0 && IsListening()) Receive();
    ServeFrames();
    if (!fSocket.Flush().Ok()) return kDelete;
    fSocket.WatchReads(IsListening());
    if (fAwaitsAnswer) return kWait;
    return Now() >= fDeadline || (fHasEnded && fSocket.Unsent() == 0) ? kDelete : SleepUntil(fDeadline);
  }

  bool IsListening() const { return !fAwaitsAnswer && !fHasEnded; }

  void Receive() {
    std::array<char, 4096> buffer;
    const Result<std::string_view> bytes = fSocket.Read(buffer);
    fHasEnded = !bytes.Ok();
    if (bytes.Ok()) fFramer.Append(*bytes);
  }

  void ServeFrames() {
    while (!fAwaitsAnswer) {
      const Result<std::optional<Frame>> frame = fFramer.Next();
      if (frame.Ok() && !*frame) return;
      if (frame.Ok() && ++fRequests <= kMostRequests) {
        Serve(**frame);
        continue;
      }
      Answer("", {400, frame.Ok() ? "too many requests on one connection" : frame.GetStatus().Message()});
      fFramer = Framer(kRtspFraming);
      fHasEnded = true;
    }
  }

  void Serve(const Frame& request) {
    if (request.method == "OPTIONS") return Answer(request.cseq, {200});
    if (request.method != "DESCRIBE")
      return Answer(request.cseq, {405, "this server only redirects DESCRIBE"});
    fAwaitsAnswer = true;
    fServer.fDirector(request, fPeer.ToString(),
                      [handle = std::weak_ptr(fHandle), cseq = request.cseq](const Direction& to) {
                        const std::shared_ptr<Client> client = handle.lock();
                        if (!client) return;
                        client->Answer(cseq, to);
                        client->Signal(kUpdateEvent);
                      });
  }

  void Answer(std::string_view cseq, const Direction& direction) {
    fSocket.Output() += RtspReply(cseq, direction);
    fAwaitsAnswer = false;
    fDeadline = Now() + kRequestWithin;
  }

  RtspServer& fServer;
  const IpAddress fPeer;
  const std::shared_ptr<Client> fHandle{this, [](Client*) {}};  // owns nothing
  OSQueueElem<Client> fElem{this};
  Socket fSocket;
  Framer fFramer{kRtspFraming};
  TimePoint fDeadline = Now() + kRequestWithin;
  int fRequests = 0;
  bool fAwaitsAnswer = false;
  bool fHasEnded = false;
};

RtspServer::RtspServer(EventThread& thread, Listener listener, Director director)
    : fThread(thread), fListener(std::move(listener)), fDirector(std::move(director)) {
  const auto accept = [](evconnlistener*, int descriptor, sockaddr* peer, int, void* self) {
    new Client(*static_cast<RtspServer*>(self), FileDescriptor(descriptor), IpAddress::Of(*peer));
  };
  evconnlistener_set_cb(fListener.socket.get(), accept, this);
}

RtspServer::~RtspServer() {
  while (const Client* client = fClients.GetHead()) delete client;
}

}  // namespace easy::stub
