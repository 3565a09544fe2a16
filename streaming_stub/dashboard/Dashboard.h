#pragma once

#include "streaming_stub/api/HttpApi.h"
#include "streaming_stub/dashboard/SignIn.h"
#include "streaming_stub/device_link/SnapshotStore.h"

namespace easy::stub {

// Serves the page at /, and under /dashboard/ its files and what it asks for. A session opens only the
// roles that the page uses, and its reads stay out of the call statistics. Event thread only.
class Dashboard {
 public:
  Dashboard(HttpApi& api, const Module& module, SnapshotStore& snapshots);

  // Prints where it is on standard output, as a link that signs in unless that output is the journal.
  void Announce(const Endpoint& address);

 private:
  void Route(evhttp_request* request);
  void StartSession(evhttp_request* request, std::string_view credential);
  void CallRole(evhttp_request* request, std::string_view name);
  void SendSnapshot(evhttp_request* request);

  HttpApi& fApi;
  const Module& fModule;
  SnapshotStore& fSnapshots;
  SignInCode fCode;
  std::string fTokenOfCode;  // a new API token ends the code too
};

}  // namespace easy::stub
