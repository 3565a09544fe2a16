#include "tests/bench/harness/HttpClient.h"

#include <sys/socket.h>

#include <memory>
#include <optional>

#include "os/Text.h"
#include "tests/bench/harness/Verdict.h"
#include "tests/support/Loopback.h"

namespace easy::bench {
namespace {

constexpr size_t kConnections = 64;

// The body, once all of it is in `reply`.
std::optional<std::string_view> BodyOf(std::string_view reply) {
  constexpr std::string_view kLength = "\r\nContent-Length: ";
  const size_t headEnd = reply.find("\r\n\r\n");
  if (headEnd == std::string_view::npos) return std::nullopt;
  const std::string_view body = reply.substr(headEnd + 4);
  const size_t header = reply.substr(0, headEnd).find(kLength);
  if (header == std::string_view::npos) return body;
  const std::string_view value = reply.substr(header + kLength.size());
  if (ParseInteger(value.substr(0, value.find('\r'))) > std::ssize(body)) return std::nullopt;
  return body;
}

class Connection {
 public:
  explicit Connection(uint16_t port) : fSocket(test::Connect(port)) {
    const timeval patience{.tv_sec = 30};
    setsockopt(fSocket.Get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  }

  bool Write(std::string_view bytes) const { return test::SendAll(fSocket, bytes); }

  // A whole reply, which lasts until the next. Empty if none came.
  std::string_view Read() {
    size_t size = 0;
    while (!BodyOf({fInput.data(), size})) {
      if (size == fInput.size()) fInput.resize(2 * size);
      const ssize_t got = recv(fSocket.Get(), &fInput[size], fInput.size() - size, 0);
      if (got <= 0) return {};
      size += got;
    }
    return {fInput.data(), size};
  }

  void Send(const Requests& requests, size_t index, TimePoint now) {
    Require(Write(requests.bytes(index)), "cannot send request {}", index);
    fIndex = index;
    fBegan = now;
  }

  // Waits for the answer to the open request, if there is one.
  void Finish(const Requests& requests, Tally& tally) {
    if (!fIndex) return;
    const std::string_view reply = Read();
    tally.latencies.push_back(Now() - fBegan);
    const size_t index = *fIndex;
    fIndex.reset();
    const bool right = reply.starts_with("HTTP/1.1 200 ") && requests.isRight(index, *BodyOf(reply));
    Require(right, "request {} got a wrong answer, or none: {:.1000}", index, reply);
  }

 private:
  FileDescriptor fSocket;
  std::vector<char> fInput = std::vector<char>(4096);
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

Reply Exchange(uint16_t port, std::string_view request) {
  Connection connection(port);
  const std::string_view reply = connection.Write(request) ? connection.Read() : "";
  if (reply.empty()) return {};
  const std::string_view body = *BodyOf(reply);
  return {ParseInteger(reply.substr(reply.find(' ') + 1, 3)).value_or(0),
          std::string(reply.substr(0, reply.size() - body.size())), std::string(body)};
}

Driver OverHttp(uint16_t port, Requests requests) {
  const auto connections = std::make_shared<std::vector<Connection>>();
  for (size_t i = 0; i < kConnections; ++i) connections->emplace_back(port);
  return [connections, requests = std::move(requests)](const Plan& plan) {
    return TakeTurns(*connections, requests, plan);
  };
}

}  // namespace easy::bench
