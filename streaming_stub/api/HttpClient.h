#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "os/Endpoint.h"
#include "task/EventThread.h"

struct evhttp_connection;

namespace easy::stub {

// Asks one server and waits for the reply, over a connection that it keeps. One thread at a time, and
// never an event thread; only Abort() is for any.
class HttpClient {
 public:
  struct Response {
    int status = 0;  // stays 0 when no reply came
    std::string body;
  };

  // `token` is sent as a bearer's. The server may be silent for `patience`.
  HttpClient(Endpoint server, std::string token, Milliseconds patience);

  Result<Response> Get(const std::string& target) { return Ask(Method::kGet, target); }
  Result<Response> Post(const std::string& target, const std::string& json) {
    return Ask(Method::kPost, target, &json);
  }
  Result<Response> Delete(const std::string& target) { return Ask(Method::kDelete, target); }
  // Fails the request in hand, and all that come later.
  void Abort();

 private:
  enum class Method : uint8_t { kGet, kPost, kDelete };

  Result<Response> Ask(Method method, const std::string& target, const std::string* json = nullptr);
  Status Connect();

  const Endpoint fServer;
  const std::string fToken;
  const Milliseconds fPatience;
  std::atomic<bool> fIsAborted = false;
  std::unique_ptr<event_base, void (*)(event_base*)> fBase;
  FileDescriptor fBell;
  EventPointer fBellWatch;
  std::unique_ptr<evhttp_connection, void (*)(evhttp_connection*)> fConnection;
};

}  // namespace easy::stub
