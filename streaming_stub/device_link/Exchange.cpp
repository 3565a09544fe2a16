#include "streaming_stub/device_link/Exchange.h"

#include "streaming_stub/device_link/DeviceLink.h"

namespace easy::stub {
namespace {

// EasyCMS's web apps call it from pages of another origin.
constexpr std::string_view kOpenHeaders = "Access-Control-Allow-Origin: *\r\n";
constexpr std::string_view kClosingHeaders =
    "Access-Control-Allow-Origin: *\r\nAccess-Control-Allow-Headers: Authorization, Content-Type\r\n"
    "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\nConnection: close\r\n";

std::string_view StatusLine(int status) {
  switch (status) {
    case 400:
      return "HTTP/1.1 400 Bad Request";
    case 401:
      return "HTTP/1.1 401 Unauthorized\r\nWWW-Authenticate: Bearer";
    case 404:
      return "HTTP/1.1 404 Not Found";
    case 413:
      return "HTTP/1.1 413 Content Too Large";
    case 501:
      return "HTTP/1.1 501 Not Implemented";
    default:
      return kOkLine;
  }
}

ErrorNum ErrorNumOf(QTSS_Error error) {
  switch (error) {
    case QTSS_BadArgument:
    case QTSS_NotEnoughSpace:
      return ErrorNum::kBadRequest;
    case QTSS_ValueNotFound:
      return ErrorNum::kDeviceNotFound;
    case Easy_Superseded:
      return ErrorNum::kConflict;
    case Easy_OutcomeUnknown:
      return ErrorNum::kTimeout;
    case Easy_DeviceRefused:
      return ErrorNum::kDeviceFailure;
    default:
      return ErrorNum::kUnavailable;
  }
}

}  // namespace

ErrorNum ErrorNumOf(const Status& problem) {
  if (problem.GetCode() == Status::kExhausted) return ErrorNum::kUnavailable;
  return problem.GetCode() == Status::kFailed ? ErrorNum::kInternal : ErrorNum::kBadRequest;
}

Exchange::Exchange(Connection& connection, std::string_view ackType, std::string cseq, Style style)
    : fThread(connection.Thread()),
      fConnection(connection.Handle()),
      fAckType(ackType),
      fCSeq(std::move(cseq)),
      fStyle(style) {}

void Exchange::Resume(Continuation next) const {
  if (!fThread.IsCurrent())
    return fThread.Post([exchange = *this, next = std::move(next)] { exchange.Continue(next); });
  Continue(next);
}

void Exchange::Continue(const Continuation& next) const {
  if (!fConnection.expired()) next(*this);
}

void Exchange::Call(std::string_view role, const Json& params,
                    std::function<void(const Exchange&, RoleAnswer&)> next) const {
  auto resume = [exchange = *this, next = std::move(next)](RoleAnswer answer) {
    exchange.Continue([&](const Exchange& resumed) { next(resumed, answer); });
  };
  CallRole(Link().GetModule(), role, params, std::move(resume), &fThread);
}

void Exchange::Succeed(Json body) const { Send(ErrorNum::kOk, {}, std::move(body), kOkLine, false); }

void Exchange::Fail(ErrorNum error, std::string_view detail, Json body) const {
  Send(error, detail, std::move(body), kOkLine, false);
}

void Exchange::Fail(const RoleAnswer& answer, Json body) const {
  Fail(ErrorNumOf(answer.error), answer.message, std::move(body));
}

void Exchange::Reject(ErrorNum error, std::string_view detail, int httpStatus) const {
  Log(LogLevel::kDebug, "refused {}: {}", Sender().Peer().ToString(), detail);
  Send(error, detail, nullptr, StatusLine(httpStatus), true);
}

void Exchange::Reject(const Status& problem) const {
  Reject(ErrorNumOf(problem), problem.Message(), problem.GetCode() == Status::kTooLarge ? 413 : 400);
}

void Exchange::RejectCredential(std::string_view detail) const {
  if (!IsRest()) return Reject(ErrorNum::kUnauthorized, detail);
  const auto answer = [detail = std::string(detail)](int64_t retryAfter, const Exchange& resumed) {
    if (retryAfter == 0) return resumed.Reject(ErrorNum::kUnauthorized, detail, 401);
    resumed.Send(ErrorNum::kUnauthorized, "too many wrong tokens from this address", nullptr,
                 fmt::format("HTTP/1.1 429 Too Many Requests\r\nRetry-After: {}", retryAfter), true);
  };
  Link().GetThrottle().OnFailedAuthentication(Sender().Peer().ToString(),
                                              [exchange = *this, answer](int64_t retryAfter) {
                                                exchange.Resume(std::bind_front(answer, retryAfter));
                                              });
}

void Exchange::SendDocument(std::string_view contentType, std::string_view body) const {
  const bool close = !Sender().device;
  Sender().Answer(EncodeFrame(kOkLine, close ? kClosingHeaders : kOpenHeaders, contentType, body),
                  close ? Connection::Then::kClose : Connection::Then::kGoOn);
}

void Exchange::Ignore() const { Sender().Answer({}, Connection::Then::kGoOn); }

void Exchange::Send(ErrorNum error, std::string_view detail, Json body, std::string_view statusLine,
                    bool close) const {
  close = close || IsRest();
  Message ack = Message::Ack(fAckType, fCSeq, error, std::move(body));
  if (!detail.empty()) ack.header["ErrorDetail"] = detail;
  Connection& peer = Sender();
  peer.Answer(
      std::move(ack).Encode(peer.device ? kOkLine : statusLine, close ? kClosingHeaders : kOpenHeaders),
      close ? Connection::Then::kClose : Connection::Then::kGoOn);
}

}  // namespace easy::stub
