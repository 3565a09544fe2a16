#pragma once

#include <functional>

#include "streaming_stub/device_link/Connection.h"
#include "streaming_stub/device_link/Message.h"
#include "streaming_stub/device_link/RoleCall.h"

namespace easy::stub {

// The type of an answer to something that has no type of its own.
constexpr std::string_view kExceptionAck = "MSG_SC_EXCEPTION";

// A frame that awaits its answer. Copy it into whatever continues the work: Resume() and Call()
// bring that back to the event thread, and drop it if the connection has gone meanwhile.
class Exchange {
 public:
  using Continuation = std::function<void(const Exchange&)>;

  // A REST call's connection closes after the answer, as EasyCMS's does.
  enum class Style : uint8_t { kMessage, kRest };

  explicit Exchange(Connection& connection, std::string_view ackType = kExceptionAck, std::string cseq = "1",
                    Style style = Style::kMessage);

  Connection& Sender() const { return *fConnection.lock(); }
  DeviceLink& Link() const { return Sender().Link(); }
  bool IsRest() const { return fStyle == Style::kRest; }

  // From any thread.
  void Resume(Continuation next) const;
  void Call(std::string_view role, const Json& params,
            std::function<void(const Exchange&, RoleAnswer&)> next) const;

  // One of these ends the exchange.
  void Succeed(Json body) const;
  void Fail(ErrorNum error, std::string_view detail, Json body = nullptr) const;
  void Fail(const RoleAnswer& answer, Json body = nullptr) const;
  // Fails, and closes the connection. `httpStatus` is for what EasyCMS refuses with a bare one.
  void Reject(ErrorNum error, std::string_view detail, int httpStatus = 200) const;
  void Reject(const Status& problem) const;
  // The same for a wrong credential. A REST call gets 429 once its address has had too many.
  void RejectCredential(std::string_view detail) const;
  void SendDocument(std::string_view contentType, std::string_view body) const;
  void Ignore() const;

 private:
  void Continue(const Continuation& next) const;
  void Send(ErrorNum error, std::string_view detail, Json body, std::string_view statusLine,
            bool close) const;

  EventThread& fThread;
  std::weak_ptr<Connection> fConnection;
  std::string_view fAckType;  // a constant
  std::string fCSeq;
  Style fStyle;
};

ErrorNum ErrorNumOf(const Status& problem);

}  // namespace easy::stub
