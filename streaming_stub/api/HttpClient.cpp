#include "streaming_stub/api/HttpClient.h"

#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <sys/eventfd.h>

#include <system_error>

#include "streaming_stub/host/Address.h"

namespace easy::stub {
namespace {

constexpr ev_ssize_t kMaxBodyBytes = 256 << 20;
constexpr ev_ssize_t kMaxHeaderBytes = 32 << 10;

void TakeReply(evhttp_request* request, void* context) {
  HttpClient::Response& response = static_cast<std::optional<HttpClient::Response>*>(context)->emplace();
  if (request == nullptr) return;
  response.status = evhttp_request_get_response_code(request);
  evbuffer* body = evhttp_request_get_input_buffer(request);
  response.body.resize(evbuffer_get_length(body));
  evbuffer_remove(body, response.body.data(), response.body.size());
}

}  // namespace

HttpClient::HttpClient(Endpoint server, std::string token, Milliseconds patience)
    : fServer(std::move(server)),
      fToken(std::move(token)),
      fPatience(patience),
      fBase(event_base_new(), event_base_free),
      fBell(eventfd(0, EFD_CLOEXEC)),
      fConnection(nullptr, evhttp_connection_free) {
  if (!fBase || !fBell.IsOpen())
    throw std::system_error(errno, std::generic_category(), "cannot make a client");
  fBellWatch.reset(event_new(
      fBase.get(), fBell.Get(), EV_READ, [](int, short, void*) {}, nullptr));
  event_add(fBellWatch.get(), nullptr);
}

void HttpClient::Abort() {
  fIsAborted = true;
  eventfd_write(fBell.Get(), 1);
}

// The name is looked up again after each failure, as the server may have moved.
Status HttpClient::Connect() {
  const Result<SocketAddress> address = Resolve(fServer);
  if (!address.Ok()) return address.GetStatus();
  const std::string ip = IpAddress::Of(reinterpret_cast<const sockaddr&>(address->storage)).ToString();
  fConnection.reset(evhttp_connection_base_new(fBase.get(), nullptr, ip.c_str(), fServer.port));
  const timeval patience{fPatience.count() / 1000, fPatience.count() % 1000 * 1000};
  evhttp_connection_set_timeout_tv(fConnection.get(), &patience);
  evhttp_connection_set_max_body_size(fConnection.get(), kMaxBodyBytes);
  evhttp_connection_set_max_headers_size(fConnection.get(), kMaxHeaderBytes);
  return {};
}

Result<HttpClient::Response> HttpClient::Ask(Method method, const std::string& target,
                                             const std::string* json) {
  if (Status connected = fConnection ? Status() : Connect(); !connected.Ok()) return connected;
  std::optional<Response> response;
  evhttp_request* request = evhttp_request_new(TakeReply, &response);
  evkeyvalq* headers = evhttp_request_get_output_headers(request);
  evhttp_add_header(headers, "Host", fServer.ToString().c_str());
  evhttp_add_header(headers, "Authorization", ("Bearer " + fToken).c_str());
  if (json != nullptr) {
    evhttp_add_header(headers, "Content-Type", "application/json");
    evbuffer_add(evhttp_request_get_output_buffer(request), json->data(), json->size());
  }
  const evhttp_cmd_type command = method == Method::kGet    ? EVHTTP_REQ_GET
                                  : method == Method::kPost ? EVHTTP_REQ_POST
                                                            : EVHTTP_REQ_DELETE;
  if (evhttp_make_request(fConnection.get(), request, command, target.c_str()) == 0) {
    while (!response && !fIsAborted) event_base_loop(fBase.get(), EVLOOP_ONCE);
  }
  if (!response || response->status == 0) fConnection.reset();
  return std::move(response).value_or(Response());
}

}  // namespace easy::stub
