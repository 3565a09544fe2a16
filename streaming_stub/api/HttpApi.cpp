#include "streaming_stub/api/HttpApi.h"

#include <event2/buffer.h>
#include <event2/http.h>

#include <nlohmann/json.hpp>

#include "EasyViews.h"
#include "os/Secret.h"
#include "streaming_stub/api/Failure.h"
#include "streaming_stub/api/Metrics.h"
#include "streaming_stub/api/OpenApi.h"
#include "streaming_stub/api/RoleJson.h"
#include "streaming_stub/site_page/SitePage.h"

namespace easy::stub {
namespace {

using Reply = HttpApi::Reply;

constexpr size_t kMaxBodyBytes = size_t{8} << 20;
// evhttp refuses with a page of its own, so it is left only what is far past the limit.
constexpr ev_ssize_t kMaxBufferedBytes = 2 * kMaxBodyBytes;
constexpr ev_ssize_t kMaxHeaderBytes = 32 << 10;
constexpr int kIdleSeconds = 75;
constexpr std::string_view kRolePrefix = "/v1/";
constexpr std::string_view kSitePrefix = "/sites/";
constexpr std::string_view kSiteSuffix = "/cameras";

std::string_view OrEmpty(const char* text) { return text != nullptr ? text : ""; }

Reply Refusal(const Failure& failure, std::string_view message) {
  Json body;
  body["error"]["code"] = failure.code;
  body["error"]["message"] = message;
  return {failure.status, DumpJson(body) + '\n'};
}

Reply Refusal(const Status& input) {
  return Refusal(input.GetCode() == Status::kTooLarge ? kTooLarge : kBadInput, input.Message());
}

Reply Refusal(const Easy_Outcome& outcome) {
  return Refusal(FailureOf(outcome.error), View(outcome.message));
}

Reply TooMany(std::string_view what, int64_t retryAfter) {
  Reply reply = Refusal(kTooMany, fmt::format("too many {}; try again in {} s", what, retryAfter));
  return {reply.status, std::move(reply.body), "Retry-After", std::to_string(retryAfter)};
}

Reply Readiness(const Easy_Outcome& outcome) {
  if (outcome.error != QTSS_NoErr) return Refusal(outcome);
  const auto& status = ResultOf<Easy_Status_Result>(outcome);
  if (!status.ready) return Refusal(kNotReady, View(status.reason));
  Json body;
  body["ready"] = true;
  if (status.warning.size > 0) body["warning"] = View(status.warning);
  return {HTTP_OK, DumpJson(body) + '\n'};
}

void AddHeader(evhttp_request* request, const char* name, const char* value) {
  evhttp_add_header(evhttp_request_get_output_headers(request), name, value);
}

bool IsGet(evhttp_request* request) {
  return (evhttp_request_get_command(request) & (EVHTTP_REQ_GET | EVHTTP_REQ_HEAD)) != 0;
}

void RefuseMethod(evhttp_request* request, const char* allowed) {
  AddHeader(request, "Allow", allowed);
  HttpApi::Send(request, Refusal(kWrongMethod, fmt::format("this path takes only {}", allowed)));
}

Result<Json> ReadInput(evhttp_request* request, const Easy_Shape& shape) {
  const std::string_view query = HttpApi::QueryOf(request);
  const size_t size = evbuffer_get_length(evhttp_request_get_input_buffer(request));
  if (IsGet(request) ? size > 0 : !query.empty()) {
    return Status(Status::kInvalid, "a GET takes its fields in the query, and a POST as JSON in the body");
  }
  if (size == 0) return TypeTexts(shape, ParseQuery(query));
  if (size > kMaxBodyBytes) {
    return Status(Status::kTooLarge,
                  fmt::format("the body has {} bytes; the limit is {}", size, kMaxBodyBytes));
  }
  return ParseJson(HttpApi::BodyOf(request));
}

}  // namespace

HttpApi::HttpApi(EventThread& thread, const Module& module, const Throttle& throttle, Listener listener,
                 std::string token)
    : fModule(module),
      fThrottle(throttle),
      fToken(std::move(token)),
      fOpenApi(DescribeApi(module)),
      fHttp(evhttp_new(thread.Base()), evhttp_free),
      fMailbox(thread) {
  evhttp* http = fHttp.get();
  evhttp_set_max_body_size(http, kMaxBufferedBytes);
  evhttp_set_max_headers_size(http, kMaxHeaderBytes);
  evhttp_set_flags(http, EVHTTP_SERVER_LINGERING_CLOSE);
  evhttp_set_timeout(http, kIdleSeconds);
  evhttp_set_default_content_type(http, "application/json");
  evhttp_set_allowed_methods(http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD | EVHTTP_REQ_POST | EVHTTP_REQ_PUT |
                                       EVHTTP_REQ_DELETE | EVHTTP_REQ_PATCH | EVHTTP_REQ_OPTIONS);
  evhttp_set_gencb(
      http, [](evhttp_request* request, void* self) { static_cast<HttpApi*>(self)->Route(request); }, this);
  evhttp_bind_listener(http, listener.socket.release());
}

void HttpApi::Send(evhttp_request* request, const Reply& reply) {
  if (reply.header != nullptr) AddHeader(request, reply.header, reply.value.c_str());
  // evhttp would send the body after a HEAD too.
  if (evhttp_request_get_command(request) != EVHTTP_REQ_HEAD) {
    evbuffer_add(evhttp_request_get_output_buffer(request), reply.body.data(), reply.body.size());
  }
  evhttp_send_reply(request, reply.status, nullptr, nullptr);
}

void HttpApi::Refuse(evhttp_request* request, const Failure& failure, std::string_view message) {
  Send(request, Refusal(failure, message));
}

bool HttpApi::TakesMethod(evhttp_request* request, const char* method) {
  const bool isRight = std::string_view(method) == "GET"
                           ? IsGet(request)
                           : evhttp_request_get_command(request) == EVHTTP_REQ_POST;
  if (!isRight) RefuseMethod(request, method);
  return isRight;
}

std::string_view HttpApi::ClientOf(evhttp_request* request) {
  char* address = nullptr;
  ev_uint16_t port = 0;
  evhttp_connection_get_peer(evhttp_request_get_connection(request), &address, &port);
  return OrEmpty(address);
}

std::string_view HttpApi::QueryOf(evhttp_request* request) {
  return OrEmpty(evhttp_uri_get_query(evhttp_request_get_evhttp_uri(request)));
}

std::string_view HttpApi::BodyOf(evhttp_request* request) {
  evbuffer* body = evhttp_request_get_input_buffer(request);
  return {reinterpret_cast<const char*>(evbuffer_pullup(body, -1)), evbuffer_get_length(body)};
}

std::string_view HttpApi::CredentialOf(evhttp_request* request) {
  return BearerOf(OrEmpty(evhttp_find_header(evhttp_request_get_input_headers(request), "Authorization")));
}

void HttpApi::Route(evhttp_request* request) {
  const std::string_view path = OrEmpty(evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request)));
  for (const auto& [prefix, serve] : fOpenPaths) {
    if (prefix == "/" ? path == prefix : path.starts_with(prefix)) return serve(request);
  }
  const bool isProbe = path == "/healthz" || path == "/readyz";
  if (!isProbe && !IsSecret(CredentialOf(request), fToken)) return TurnAway(request);
  if (path.starts_with(kRolePrefix)) {
    const Result<const Easy_RoleInfo*> role = fModule.FindRole(path.substr(kRolePrefix.size()));
    return role.Ok() ? CallRole(request, **role)
                     : Send(request, Refusal(kNoSuchThing, role.GetStatus().Message()));
  }
  if (path.starts_with(kSitePrefix) && path.ends_with(kSiteSuffix) &&
      path.size() > kSitePrefix.size() + kSiteSuffix.size()) {
    const std::string_view site =
        path.substr(kSitePrefix.size(), path.size() - kSitePrefix.size() - kSiteSuffix.size());
    return ServeSitePage(request, UrlDecode(site, /*plusIsSpace=*/false));
  }
  if (path == "/metrics") return ServeMetrics(request);
  if (!isProbe && path != "/openapi.json") {
    return Send(request, Refusal(kNoSuchThing, "there is no such path; /openapi.json lists them all"));
  }
  if (!IsGet(request)) return RefuseMethod(request, "GET");
  if (path != "/readyz") return Send(request, {HTTP_OK, isProbe ? "{}\n" : fOpenApi});
  fModule.Dispatch(Easy_RedisGetStatus_Role, nullptr, [this, request](const Easy_Outcome& outcome) {
    SendFromAnyThread(request, Readiness(outcome));
  });
}

void HttpApi::TurnAway(evhttp_request* request) {
  AddHeader(request, "WWW-Authenticate", "Bearer");
  fThrottle.OnFailedAuthentication(ClientOf(request), [this, request](int64_t retryAfter) {
    SendFromAnyThread(
        request,
        retryAfter > 0
            ? TooMany("wrong tokens from this address", retryAfter)
            : Refusal(kUnauthorized,
                      "send the API token as \"Authorization: Bearer TOKEN\"; it is api.token in the "
                      "settings, or else the file api_token in the state folder"));
  });
}

void HttpApi::CallRole(evhttp_request* request, const Easy_RoleInfo& role, QTSS_Role flags,
                       const Json* fixed) {
  if (evhttp_request_get_command(request) != EVHTTP_REQ_POST && !(role.read_only && IsGet(request))) {
    return RefuseMethod(request, role.read_only ? "GET, POST" : "POST");
  }
  Result<Json> input = ReadInput(request, role.params);
  if (fixed != nullptr && input.Ok() && input->is_object()) input->update(*fixed);
  const Result<RoleParams> params = input.Ok() ? RoleParams::Read(role.params, *input) : input.GetStatus();
  const std::string_view client = ClientOf(request);
  if (!params.Ok()) {
    fModule.RecordCall(role.name, client, Now(), Module::kFailed);
    return Send(request, Refusal(params.GetStatus()));
  }
  if (role.code == Easy_IssueToken_Role) return IssueToken(request, role, *input);
  Dispatch(request, client, role, params->Get(), flags);
}

void HttpApi::IssueToken(evhttp_request* request, const Easy_RoleInfo& role, const Json& input) {
  fThrottle.OnTokenRequest(
      input["viewer"].get<std::string>(), [this, request, &role, input, began = Now(),
                                           client = std::string(ClientOf(request))](int64_t retryAfter) {
        if (retryAfter == 0)
          return Dispatch(request, client, role, RoleParams::Read(role.params, input)->Get());
        fModule.RecordCall(role.name, client, began, Module::kFailed);
        SendFromAnyThread(request, TooMany("tokens for this viewer", retryAfter));
      });
}

void HttpApi::ServeSitePage(evhttp_request* request, std::string site) {
  if (!IsGet(request)) return RefuseMethod(request, "GET");
  const std::string_view query = QueryOf(request);
  const bool refresh = query == "refresh=true";
  if (!refresh && !query.empty() && query != "refresh=false") {
    return Send(request, Refusal(kBadInput, "the only query that this path takes is refresh=true"));
  }
  SitePage::Get(fModule, fSitePage, std::move(site), refresh,
                [this, request, began = Now(), client = std::string(ClientOf(request))](SitePage page) {
                  const bool failed = page.error != QTSS_NoErr;
                  fModule.RecordCall("/sites/{site}/cameras", client, began,
                                     failed                   ? Module::kFailed
                                     : page.source == "build" ? Module::kServed
                                                              : Module::kCached);
                  SendFromAnyThread(request, failed ? Refusal(FailureOf(page.error), page.text)
                                                    : Reply{HTTP_OK, std::move(page.text), "X-Cache",
                                                            std::move(page.source)});
                });
}

void HttpApi::ServeMetrics(evhttp_request* request) {
  if (!IsGet(request)) return RefuseMethod(request, "GET");
  GatherMetrics(fModule, [this, request](QTSS_Error error, std::string text) {
    SendFromAnyThread(request, error != QTSS_NoErr
                                   ? Refusal(FailureOf(error), text)
                                   : Reply{HTTP_OK, std::move(text), "Content-Type", kMetricsType});
  });
}

void HttpApi::Dispatch(evhttp_request* request, std::string_view client, const Easy_RoleInfo& role,
                       const void* params, QTSS_Role flags) {
  fModule.DispatchFor(client, role.code | flags, params, [this, request, &role](const Easy_Outcome& outcome) {
    SendFromAnyThread(request, outcome.error != QTSS_NoErr
                                   ? Refusal(outcome)
                                   : Reply{HTTP_OK, ResultToJson(role.result, outcome.result) + '\n'});
  });
}

// What the module answered from memory is still on this thread, and goes out with no hop.
void HttpApi::SendFromAnyThread(evhttp_request* request, Reply reply) {
  fMailbox.Deliver([request, reply = std::move(reply)] { Send(request, reply); });
}

}  // namespace easy::stub
