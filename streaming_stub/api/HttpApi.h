#pragma once

#include <memory>
#include <string>

#include "streaming_stub/host/Listener.h"
#include "streaming_stub/host/Module.h"

struct evhttp;
struct evhttp_request;

namespace easy::stub {

// Serves every role that the module describes. Event thread only; shut the module down before this goes.
class HttpApi {
 public:
  struct Reply {
    int status;
    std::string body;
  };

  HttpApi(EventThread& thread, const Module& module, Listener listener, std::string token);

  void SetToken(std::string token) { fToken = std::move(token); }

 private:
  void Route(evhttp_request* request);
  void CallRole(evhttp_request* request, const Easy_RoleInfo& role);
  void SendFromAnyThread(evhttp_request* request, Reply reply);

  EventThread& fThread;
  const Module& fModule;
  std::string fToken;
  std::string fOpenApi;
  std::shared_ptr<evhttp> fHttp;  // replies on their way here hold it weakly
};

}  // namespace easy::stub
