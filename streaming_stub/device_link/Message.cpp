#include "streaming_stub/device_link/Message.h"

#include <fmt/core.h>

#include "streaming_stub/device_link/TextRepair.h"

namespace easy::stub {
namespace {

constexpr size_t kMaxCSeqBytes = 64;

constexpr std::array<std::pair<ErrorNum, std::string_view>, 12> kErrorStrings{{
    {ErrorNum::kOk, "Success OK"},
    {ErrorNum::kBadRequest, "Client Bad Request"},
    {ErrorNum::kUnauthorized, "Client Unauthorized"},
    {ErrorNum::kForbidden, "Client Forbidden"},
    {ErrorNum::kNotFound, "Not Found"},
    {ErrorNum::kTimeout, "Request Timeout"},
    {ErrorNum::kConflict, "Conflict"},
    {ErrorNum::kInternal, "Server Internal Error"},
    {ErrorNum::kNotImplemented, "Server Not Implemented"},
    {ErrorNum::kUnavailable, "Server Unavailable"},
    {ErrorNum::kDeviceNotFound, "Device Not Found"},
    {ErrorNum::kDeviceFailure, "Device Failure"},
}};

Json TakeObject(Json& parent, std::string_view key) {
  const auto child = parent.find(key);
  return child != parent.end() && child->is_object() ? std::move(*child) : Json();
}

}  // namespace

Result<Message> Message::Parse(std::string_view text) {
  Result<Json> json = ParseJson(text, JsonRules::kLenient);
  if (!json.Ok()) json = ParseJson(RepairStrings(text), JsonRules::kLenient);
  if (!json.Ok()) return json.GetStatus();
  Json envelope = TakeObject(*json, "EasyDarwin");
  Message message{TakeObject(envelope, "Header"), TakeObject(envelope, "Body")};
  if (message.Type().empty())
    return Status(Status::kInvalid, "the JSON has no EasyDarwin.Header.MessageType");
  return message;
}

Message Message::Request(std::string_view type, std::string_view cseq, Json body) {
  Message message{Json(), std::move(body)};
  message.header["Version"] = "v1";
  message.header["CSeq"] = cseq;
  message.header["MessageType"] = type;
  return message;
}

Message Message::Ack(std::string_view type, std::string_view cseq, ErrorNum error, Json body) {
  Message message = Request(type, cseq, std::move(body));
  message.header["ErrorNum"] = std::to_string(static_cast<int>(error));
  message.header["ErrorString"] =
      std::ranges::find(kErrorStrings, error, [](auto each) { return each.first; })->second;
  return message;
}

std::string Message::Type() const { return Scalar(header, "MessageType"); }
std::string Message::CSeq() const { return Scalar(header, "CSeq").substr(0, kMaxCSeqBytes); }

std::string Message::Encode(std::string_view startLine, std::string_view headers) && {
  Json json;
  Json& envelope = json["EasyDarwin"];
  envelope["Header"] = std::move(header);
  if (!body.is_null()) envelope["Body"] = std::move(body);
  return EncodeFrame(startLine, headers, "application/json", DumpJson(json) + '\n');
}

std::string Scalar(const Json& object, std::string_view key) {
  const auto value = object.find(key);
  if (value == object.end()) return {};
  if (value->is_string()) return value->get<std::string>();
  return value->is_number() ? DumpJson(*value) : "";
}

std::string EncodeFrame(std::string_view startLine, std::string_view headers, std::string_view contentType,
                        std::string_view body) {
  return fmt::format("{}\r\n{}Content-Type: {}\r\nContent-Length: {}\r\n\r\n{}", startLine, headers,
                     contentType, body.size(), body);
}

}  // namespace easy::stub
