#pragma once

#include <memory>
#include <string>

#include "streaming_stub/api/Failure.h"
#include "streaming_stub/api/Json.h"
#include "streaming_stub/api/Throttle.h"
#include "streaming_stub/host/Listener.h"
#include "streaming_stub/host/Module.h"
#include "task/Mailbox.h"

struct evhttp;
struct evhttp_request;

namespace easy::stub {

// Serves every role that the module describes. Event thread only; shut the module down before this goes.
class HttpApi {
 public:
  struct Reply {
    int status;
    std::string body;
    const char* header = nullptr;  // one more to send, with its value
    std::string value;
  };

  HttpApi(EventThread& thread, const Module& module, const Throttle& throttle, Listener listener,
          std::string token);

  void SetToken(std::string token) { fToken = std::move(token); }
  void SetSitePage(SitePageSettings settings) { fSitePage = std::move(settings); }
  const std::string& Token() const { return fToken; }
  // Gives `serve` the requests whose paths begin with `prefix`, though "/" stands only for itself. It must
  // guard them itself, and answer each with one of the functions below.
  void ServeWithoutToken(std::string prefix, std::function<void(evhttp_request*)> serve) {
    fOpenPaths.emplace_back(std::move(prefix), std::move(serve));
  }
  // Also right for a client that has gone: evhttp keeps its request until now.
  static void Send(evhttp_request* request, const Reply& reply);
  void SendFromAnyThread(evhttp_request* request, Reply reply);
  static void Refuse(evhttp_request* request, const Failure& failure, std::string_view message);
  // Refuses the request unless it is of that method, "GET" or "POST".
  static bool TakesMethod(evhttp_request* request, const char* method);
  // Refuses a wrong credential, and counts it against its sender.
  void TurnAway(evhttp_request* request);
  // `flags` are added to the role's code.
  // The `fixed` fields take the place of the request's own.
  void CallRole(evhttp_request* request, const Easy_RoleInfo& role, QTSS_Role flags = 0,
                const Json* fixed = nullptr);
  // The sender's address. Ask before anything is awaited, as the connection may go.
  static std::string_view ClientOf(evhttp_request* request);
  // These are empty where the request has none.
  static std::string_view QueryOf(evhttp_request* request);
  static std::string_view BodyOf(evhttp_request* request);
  static std::string_view CredentialOf(evhttp_request* request);

 private:
  void Route(evhttp_request* request);
  void ServeSitePage(evhttp_request* request, std::string site);
  void ServeMetrics(evhttp_request* request);
  void IssueToken(evhttp_request* request, const Easy_RoleInfo& role, const Json& input);
  void Dispatch(evhttp_request* request, std::string_view client, const Easy_RoleInfo& role,
                const void* params, QTSS_Role flags = 0);

  const Module& fModule;
  const Throttle& fThrottle;
  std::string fToken;
  SitePageSettings fSitePage;
  std::string fOpenApi;
  std::vector<std::pair<std::string, std::function<void(evhttp_request*)>>> fOpenPaths;
  std::unique_ptr<evhttp, void (*)(evhttp*)> fHttp;
  Mailbox fMailbox;
};

}  // namespace easy::stub
