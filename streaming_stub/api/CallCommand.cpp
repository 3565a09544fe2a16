#include "streaming_stub/api/CallCommand.h"

#include <event2/http.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "streaming_stub/api/Failure.h"
#include "streaming_stub/api/HttpClient.h"
#include "streaming_stub/api/RoleJson.h"
#include "streaming_stub/host/StateFolder.h"

namespace easy::stub {
namespace {

constexpr Milliseconds kPatience{90'000};  // longer than any call's deadline
constexpr size_t kMaxListFileBytes = size_t{8} << 20;
constexpr std::string_view kFindingTheServer =
    "start the server, and give this command the same -c FILE or run it in the same folder";

Result<std::string> Interpret(const HttpClient::Response& exchange, const Endpoint& server) {
  const Result<Json> reply = ParseJson(exchange.body);
  if (exchange.status == HTTP_OK && reply.Ok()) return DumpJson(*reply, 2);
  const Json::json_pointer message("/error/message");
  if (!reply.Ok() || !reply->contains(message) || !reply->at(message).is_string()) {
    return Status(Status::kFailed,
                  fmt::format("no streaming_stub answers at {}; {}", server.ToString(), kFindingTheServer));
  }
  if (exchange.status == kUnauthorized.status) {
    return Status(Status::kFailed, fmt::format("the server at {} has another API token; {}",
                                               server.ToString(), kFindingTheServer));
  }
  const bool isMistake = exchange.status == kBadInput.status || exchange.status == kTooLarge.status;
  return Status(isMistake ? Status::kInvalid : Status::kFailed, reply->at(message).get<std::string>());
}

Result<std::string> Post(const Endpoint& server, const std::string& token, const std::string& path,
                         const std::string& body) {
  std::signal(SIGPIPE, SIG_IGN);
  const Result<HttpClient::Response> response = HttpClient(server, token, kPatience).Post(path, body);
  return response.Ok() ? Interpret(*response, server) : response.GetStatus();
}

Result<Json> ReadFields(const Easy_Shape& shape, const std::vector<std::string>& fields) {
  NamedTexts texts;
  for (const std::string& field : fields) {
    const size_t equals = field.find('=');
    if (equals == std::string::npos)
      return Status(Status::kInvalid, fmt::format("write {} as FIELD=VALUE", field));
    auto& [name, text] = texts.emplace_back(field.substr(0, equals), field.substr(equals + 1));
    const auto isThatList = [&wanted = name](const Easy_Field& known) {
      return known.type == Easy_ListField && wanted == known.name;
    };
    if (!text.starts_with('@') || std::ranges::none_of(Fields(shape), isThatList)) continue;
    Result<std::string> list = ReadFile(text.substr(1), kMaxListFileBytes);
    if (!list.Ok()) return Status(Status::kInvalid, list.GetStatus().Message());
    text = std::move(*list);
  }
  return TypeTexts(shape, texts);
}

}  // namespace

std::string ListRoles(const Module& module) {
  std::string list;
  for (const Easy_RoleInfo* role : module.Roles()) {
    list += role->name;
    for (const Easy_Field& field : Fields(role->params)) {
      list += IsRequired(field) ? fmt::format(" {}=", field.name) : fmt::format(" [{}=]", field.name);
    }
    list += fmt::format("\n    {}\n", role->help);
  }
  return list;
}

Result<std::string> CallServer(const Module& module, const Settings& settings, const std::string& role,
                               const std::vector<std::string>& fields) {
  const Result<const Easy_RoleInfo*> info = module.FindRole(role);
  if (!info.Ok()) return Status(Status::kInvalid, info.GetStatus().Message());
  const Result<Json> input = ReadFields((*info)->params, fields);
  if (!input.Ok()) return input.GetStatus();
  const Result<std::string> token = FindApiToken(settings);
  const Result<Endpoint> server = FindAddress(settings.stateDir, "api.listen", settings.apiListen);
  if (const Status& lost = token.Ok() ? server.GetStatus() : token.GetStatus(); !lost.Ok()) {
    return Status(Status::kFailed, fmt::format("{}; {}", lost.Message(), kFindingTheServer));
  }
  return Post(*server, *token, "/v1/" + role, DumpJson(*input));
}

}  // namespace easy::stub
