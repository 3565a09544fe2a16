#include "module/redis/Connection.h"

#include <algorithm>
#include <array>

#include "module/redis/Args.h"
#include "module/redis/Refusal.h"

namespace easy {
namespace {

Status Failed(std::string cause) { return {Status::kFailed, std::move(cause)}; }

}  // namespace

Connection::Connection(Task& task, RedisContext& context, const Peer& peer)
    : fTask(task), fContext(context), fPeer(peer), fDeadline(Now() + context.options.timeout) {
  ++context.connects;
}

Status Connection::Advance() {
  if (!fUntried) {
    std::optional<Result<Addresses>> found = fContext.resolver.Find(fPeer.endpoint, fTask);
    if (!found) return Now() < fDeadline ? Status() : Failed("the name server (DNS) does not answer in time");
    if (!found->Ok()) return found->GetStatus();
    fUntried.emplace((*found)->rbegin(), (*found)->rend());
  }
  for (;;) {
    Status status = fSocket ? Status() : Dial();
    if (status.Ok()) status = Greet();
    if (status.Ok() && !IsOpen() && Now() >= fDeadline) status = Overdue();
    if (status.Ok() || fUntried->empty()) return status;
    fSocket.reset();
    fDeadline = Now() + fContext.options.timeout;
  }
}

Result<size_t> Connection::Receive() {
  std::array<char, ReplyReader::kFeedBytes> buffer;
  const Result<std::string_view> bytes = fSocket->Read(buffer);
  if (!bytes.Ok()) return bytes.GetStatus();
  fReader->Feed(*bytes);
  return bytes->size();
}

Status Connection::Dial() {
  if (fUntried->empty()) return Failed("its name has no address");
  const SocketAddress address = fUntried->back();
  fUntried->pop_back();
  Result<TlsSession> tls = fContext.tls ? fContext.tls->Open(fPeer.endpoint.host) : TlsSession();
  if (!tls.Ok()) return tls.GetStatus();
  Result<std::unique_ptr<Socket>> socket = Socket::Connect(fTask, address, std::move(*tls));
  if (!socket.Ok()) return Failed("cannot connect: " + socket.GetStatus().Message());
  fSocket = std::move(*socket);
  fReader.emplace();
  fWasAccepted = false;

  const RedisOptions& options = fContext.options;
  const Credentials& user = fPeer.isSentinel ? options.sentinel.credentials : options.credentials;
  Args hello = Args::Of("HELLO", 2);
  if (!user.username.empty() || !user.password.empty()) {
    hello.Add("AUTH", user.username.empty() ? "default" : user.username, user.password);
  }
  hello.Add("SETNAME", fPeer.clientName);
  hello.WriteCommand(fSocket->Output());
  const bool selects = options.db != 0 && !fPeer.isSentinel;
  if (selects) Args::Of("SELECT", options.db).WriteCommand(fSocket->Output());
  fRepliesDue = selects ? 2 : 1;
  return {};
}

Status Connection::Greet() {
  fWasAccepted = fWasAccepted || fSocket->IsConnected();
  // A server that refuses us says why and hangs up, so its words count for more than a failed write.
  const Status flushed = fSocket->Flush();
  const Result<size_t> received = Receive();
  while (fRepliesDue > 0) {
    const Result<std::optional<Reply>> reply = fReader->Next();
    if (!reply.Ok()) return reply.GetStatus();
    if (!*reply) break;
    if (Status refusal = Judge(**reply); !refusal.Ok()) return refusal;
    --fRepliesDue;
  }
  if (!flushed.Ok()) return Explain(flushed);
  if (!received.Ok()) return Explain(received.GetStatus());
  // Reading may have ended the TLS handshake, after which nothing would tell us to write.
  return fSocket->Unsent() > 0 ? Explain(fSocket->Flush()) : Status();
}

Status Connection::Judge(Reply reply) {
  if (reply.IsError()) return Failed(Refusal(reply.Text()).message);
  if (!reply.IsArray()) return {};
  const std::string_view mode = reply.Field("mode").Text();
  // So the settings are right about TLS, and nobody should be told to change them.
  fContext.hasConnected = true;
  fGreeting = {.clientId = reply.Field("id").Integer(), .isCluster = mode == "cluster"};
  if (fPeer.isSentinel != (mode == "sentinel")) {
    return Failed(fPeer.isSentinel ? "it is not a Sentinel; name a server under redis.url"
                                   : "it is a Sentinel; name it under redis.sentinel.addresses");
  }
  if (fPeer.mustBeMaster && reply.Field("role").Text() != "master") {
    return Failed("it is a read-only replica, though the Sentinels name it as the master");
  }
  return {};
}

Status Connection::Explain(const Status& failure) const {
  const std::string& cause = failure.Message();
  if (failure.Ok()) return failure;
  if (failure.GetCode() == Status::kInvalid)
    return Failed(cause + "; check redis.tls.ca_file and server_name");
  if (!fWasAccepted) return Failed("cannot connect: " + cause);
  const bool isTaken = fContext.tls && !fSocket->AwaitsTls();
  if (fContext.hasConnected && !isTaken) return Failed("it hung up at once [" + cause + "]");
  if (!fContext.tls)
    return Failed("it hung up at once; if it expects TLS, use rediss:// or redis.sentinel.tls [" + cause +
                  "]");
  if (!isTaken) return Failed("TLS was refused; if it is a plain port, turn TLS off [" + cause + "]");
  return Failed(std::string(fContext.options.tls.certFile.empty()
                                ? "it ended the TLS session; it may want a client certificate in"
                                : "it ended the TLS session; it may not accept the client certificate in") +
                " redis.tls.cert_file [" + cause + "]");
}

Status Connection::Overdue() const {
  if (!fSocket->IsConnected()) return Failed("cannot connect: timed out");
  return Failed(fSocket->AwaitsTls() && !fContext.hasConnected
                    ? "it does not answer TLS; if it is a plain port, turn TLS off"
                    : "it accepts connections but does not answer");
}

}  // namespace easy
