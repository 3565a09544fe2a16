#include "tests/bench/harness/HttpClient.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <memory>
#include <optional>

#include "os/File.h"
#include "os/Text.h"
#include "tests/bench/harness/Verdict.h"

namespace easy::bench {
namespace {

constexpr size_t kConnections = 64;

// The body, once all of it is in `reply`.
std::optional<std::string_view> BodyOf(std::string_view reply) {
  constexpr std::string_view kLength = "\r\nContent-Length: ";
  const size_t headEnd = reply.find("\r\n\r\n");
  if (headEnd == std::string_view::npos) return std::nullopt;
  const size_t header = reply.find(kLength);
  Require(header < headEnd, "a reply has no length: {}", reply);
  const std::string_view value = reply.substr(header + kLength.size());
  const std::string_view body = reply.substr(headEnd + 4);
  if (ParseInteger(value.substr(0, value.find('\r'))) > std::ssize(body)) return std::nullopt;
  return body;
}

class Connection {
 public:
  explicit Connection(uint16_t port) : fSocket(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    const timeval patience{.tv_sec = 10};
    const bool connected =
        setsockopt(fSocket.Get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0 &&
        connect(fSocket.Get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
    Require(connected, "cannot connect to the HTTP API on port {}", port);
  }

  void Send(const Requests& requests, size_t index, TimePoint now) {
    const std::string_view bytes = requests.bytes(index);
    const ssize_t sent = send(fSocket.Get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    Require(sent == std::ssize(bytes), "cannot send request {}", index);
    fIndex = index;
    fBegan = now;
  }

  // Waits for the answer to the open request, if there is one.
  void Finish(const Requests& requests, Tally& tally) {
    if (!fIndex) return;
    std::string_view reply;
    std::optional<std::string_view> body;
    while (!(body = BodyOf(reply))) {
      const ssize_t got = recv(fSocket.Get(), &fInput.at(reply.size()), fInput.size() - reply.size(), 0);
      Require(got > 0, "request {} got no whole answer", *fIndex);
      reply = {fInput.data(), reply.size() + got};
    }
    tally.latencies.push_back(Now() - fBegan);
    const bool right = reply.starts_with("HTTP/1.1 200 ") && requests.isRight(*fIndex, *body);
    Require(right, "request {} got a wrong answer: {}", *fIndex, reply);
    fIndex.reset();
  }

 private:
  FileDescriptor fSocket;
  std::array<char, 4096> fInput{};
  std::optional<size_t> fIndex;
  TimePoint fBegan;
};

Tally TakeTurns(std::vector<Connection>& connections, const Requests& requests, const Plan& plan) {
  const TimePoint end = Now() + plan.limit;
  Tally tally;
  for (size_t index = plan.first; index < plan.End(); ++index) {
    Connection& connection = connections[index % kConnections];
    connection.Finish(requests, tally);
    const TimePoint now = Now();
    if (now > end) break;
    connection.Send(requests, index, now);
  }
  for (Connection& connection : connections) connection.Finish(requests, tally);
  tally.operations = tally.latencies.size();
  return tally;
}

}  // namespace

Driver OverHttp(uint16_t port, Requests requests) {
  const auto connections = std::make_shared<std::vector<Connection>>();
  for (size_t i = 0; i < kConnections; ++i) connections->emplace_back(port);
  return [connections, requests = std::move(requests)](const Plan& plan) {
    return TakeTurns(*connections, requests, plan);
  };
}

}  // namespace easy::bench
