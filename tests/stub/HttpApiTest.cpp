#include <fmt/core.h>

#include "tests/stub/Host.h"
#include "tests/support/RedisServer.h"

namespace easy::test {
namespace {

// "status code: message".
std::string Refusal(const Packet& reply) {
  const Json error = reply.Parsed().value("error", Json::object());
  return fmt::format("{} {}: {}", reply.Status(), error.value("code", ""), error.value("message", ""));
}

TEST(HttpApiTest, ADeviceComesBackExactlyAsItWasSet) {
  const Host host;
  const Json device = Json::parse(R"({"serial":"门 %s:*{a}+\"","session":"s1","type":"EasyNVR","name":"Gate",
    "channels":[{"channel":0,"name":"Yard","online":false},{"channel":7,"name":"","online":true}]})");
  EXPECT_EQ(host.Must("SetDevice", device.dump()), Json::object());
  const Json found = host.Http("GET /v1/GetDevice?serial=%E9%97%A8+%25s:*%7Ba%7D%2B%22").Parsed();
  for (const auto& [key, value] : device.items()) EXPECT_EQ(found.at(key), value) << key;
  EXPECT_EQ(host.Must("ListDevices")["devices"], Json::array({found}));
  EXPECT_EQ(host.Must("DelDevice", Json{{"serial", device["serial"]}, {"session", "s1"}}.dump())["removed"],
            true);
}

TEST(HttpApiTest, APageOfEveryKindOfCharacterComesBackAsItWasPut) {
  const Host host;
  std::string body = "{é门😀";
  for (int c = 0; c < 128; ++c) body += {static_cast<char>(c), 'a'};
  host.Must("PutPage", Json{{"key", "p"}, {"body", body}, {"ttl_ms", 600'000}}.dump());
  EXPECT_EQ(host.Must("GetPage", R"({"key":"p"})")["body"], body);
}

TEST(HttpApiTest, OmittedFieldsTakeTheirDefaults) {
  const Host host;
  host.Must("SetDevice", R"({"serial":"n","name":null,"channels":[{"channel":2.0}]})");
  EXPECT_EQ(host.Must("GetDevice", R"({"serial":"n"})")["channels"],
            Json::parse(R"([{"channel":2,"name":"","online":true}])"));
}

TEST(HttpApiTest, RoutesAStream) {
  const Host host;
  const std::string lookup = "GET /v1/GetAssociatedDarwin?serial=c&channel=1";
  EXPECT_THAT(Refusal(host.Http(lookup)), HasSubstr("503 no_media_node"));
  host.AddMediaNode("a");
  EXPECT_EQ(
      host.Http(lookup).Parsed(),
      Json::parse(R"({"node":"a","ip":"192.0.2.5","http_port":10008,"rtsp_port":10554,"is_on":false})"));
  host.Must("UpdateStreamInfo", R"({"serial":"c","channel":1,"node":"a","live":true})");
  EXPECT_EQ(host.Http(lookup).Parsed()["is_on"], true);
}

TEST(HttpApiTest, OnlyTheProbesGoWithoutTheToken) {
  const Host host;
  for (const char* header :
       {"", "Authorization: Bearer \r\n", "Authorization: Bearer test-toke\r\n",
        "Authorization: Bearer test-token2\r\n", "Authorization: Basic  test-token\r\n"}) {
    EXPECT_EQ(host.Http("GET /healthz", "", header).Status(), 200);
    EXPECT_EQ(host.Http("GET /readyz", "", header).Status(), 200);
    for (const char* line : {"GET /v1/ListDevices", "POST /v1/TTL", "GET /openapi.json", "GET /other"}) {
      EXPECT_THAT(Refusal(host.Http(line, "", header)), HasSubstr("401 unauthorized")) << header << line;
    }
  }
  EXPECT_EQ(host.Http("GET /v1/ListDevices", "", "authorization: bearer  test-token\r\n").Status(), 200);
}

TEST(HttpApiTest, BadInputIsNamedAndChangesNothing) {
  const Host host;
  const std::vector<std::pair<std::string, std::string>> bodies = {
      {"", "400 bad_argument: serial is required"},
      {"serial=a", "400 bad_argument: this is not JSON"},
      {"{\"serial\":\"\xff\"}", "400 bad_argument: this is not JSON in UTF-8"},
      {R"({"serial":"a","serial":"b"})", "400 bad_argument: serial is given twice"},
      {R"({"serial":"a","channels":[{"channel":1,"channel":2}]})",
       "400 bad_argument: channel is given twice"},
      {R"({"serial":"a"})" + std::string(1, '\0') + "junk", "400 bad_argument: this is not JSON; byte 15"},
      {"[]", "400 bad_argument: the body must be a JSON object"},
      {R"({"serail":"a"})", "serail is not a known field; did you mean serial?"},
      {R"({"serial":7})", "serial must be a string"},
      {R"({"serial":"a/b"})", "400 bad_argument: serial"},
      {R"({"serial":"a\u0000b"})", "400 bad_argument: serial"},
      {R"({"serial":"a","channels":[1]})", "channels must be a JSON list of objects"},
      {R"({"serial":"a","channels":[{"channel":1},{"channel":"2"}]})", "channels[1].channel must be a whole"},
      {R"({"serial":"a","channels":[{"channel":1.5}]})", "channels[0].channel must be a whole"},
      {R"({"serial":"a","channels":[{"channel":18446744073709551615}]})",
       "channels[0].channel must be a whole"},
      {R"({"serial":"a","channels":[{"channel":1e999}]})", "400 bad_argument"},
      {R"({"serial":"a","channels":[{"channel":1,"online":1}]})", "online must be true or false"},
      {std::string(1'000'000, '['), "400 bad_argument: the JSON is nested"},
      {std::string(9 << 20, ' '), "413 too_large"},
  };
  for (const auto& [body, refusal] : bodies)
    EXPECT_THAT(Refusal(host.Call("SetDevice", body)), HasSubstr(refusal));
  const std::vector<std::pair<std::string, std::string>> lines = {
      {"GET /v1/SetDevice?serial=a", "405 method_not_allowed"},
      {"POST /v1/SetDevice?serial=a", "400 bad_argument: a GET takes its fields in the query"},
      {"DELETE /healthz", "405 method_not_allowed"},
      {"GET /v1/getdevice", "404 not_found: there is no such role; did you mean GetDevice?"},
      {"POST /v1/Shutdown", "404 not_found"},
      {"GET /v1/GetDevice?serial=a", "404 not_found"},
      {"GET /v1/GetDevice?serial=a%00b", "400 bad_argument: serial"},
      {"GET /v1/GetDevice?serial=%ff", "serial is not UTF-8"},
      {"GET /v1/GetDevice?serial=a&serial=b", "serial is given twice"},
      {"GET /v1/ListDevices?limit=0", "limit must be a whole number from 1 to 1000"},
  };
  for (const auto& [line, refusal] : lines) EXPECT_THAT(Refusal(host.Http(line)), HasSubstr(refusal)) << line;
  EXPECT_EQ(host.Must("ListDevices")["devices"], Json::array());
}

TEST(HttpApiTest, TakesAnNvrWithEightThousandChannels) {
  const Host host;
  Json nvr{{"serial", "n"}};
  for (int i = 0; i < 8000; ++i)
    nvr["channels"].push_back({{"channel", i}, {"name", "教室"}, {"online", true}});
  host.Must("SetDevice", nvr.dump());
  EXPECT_EQ(host.Must("GetDevice", R"({"serial":"n"})")["channels"].size(), 8000U);
  for (int i = 8000; i < 17000; ++i) nvr["channels"].push_back({{"channel", i}});
  EXPECT_THAT(Refusal(host.Call("SetDevice", nvr.dump())),
              HasSubstr("413 too_large: channels has 17000 items"));
}

TEST(HttpApiTest, AnOlderSessionIsRefused) {
  const Host host;
  host.Must("SetDevice", R"({"serial":"c","session":"1"})");
  host.Must("SetDevice", R"({"serial":"c","session":"2"})");
  EXPECT_THAT(Refusal(host.Call("SetDevice", R"({"serial":"c","session":"1"})")),
              HasSubstr("409 superseded"));
}

TEST(HttpApiTest, TellsAnUnknownOutcomeFromACallNotSent) {
  RedisServer redis;
  const Host host({.module = fmt::format("redis: {{url: '{}', timeout: 3s}}", redis.Url())});
  host.Must("SetDevice", R"({"serial":"before"})");
  redis.Freeze();
  EXPECT_THAT(Refusal(host.Call("SetDevice", R"({"serial":"c"})")), HasSubstr("504 outcome_unknown"));
  redis.Kill();
  EXPECT_TRUE(Eventually([&] { return Refusal(host.Call("ListDevices")).starts_with("503 not_sent"); }));
  EXPECT_THAT(Refusal(host.Http("GET /readyz")), HasSubstr("503 not_ready"));
  EXPECT_EQ(host.Http("GET /healthz").Status(), 200);
  redis.Start();
  EXPECT_TRUE(Eventually([&] { return host.Http("GET /readyz").Status() == 200; }));
}

TEST(HttpApiTest, AClientThatLeavesBeforeItsAnswerHarmsNobody) {
  RedisServer redis;
  const Host host({.module = fmt::format("redis: {{url: '{}', timeout: 20s}}", redis.Url())});
  redis.Freeze();
  for (int i = 0; i < 20; ++i) {
    Wire(host.apiPort)
        .Send(HttpRequest("POST /v1/SetDevice", kBearer, fmt::format(R"({{"serial":"c{}"}})", i)));
  }
  EXPECT_EQ(host.Http("GET /healthz").Status(), 200);
  redis.Thaw();
  EXPECT_TRUE(Eventually([&] { return host.Call("ListDevices").Parsed()["devices"].size() == 20; }));
}

TEST(HttpApiTest, AnswersPipelinedRequestsInOrder) {
  const Host host;
  Wire wire(host.apiPort);
  wire.Send(HttpRequest("POST /v1/SetDevice", kBearer, R"({"serial":"c"})") +
            HttpRequest("HEAD /healthz", "") + HttpRequest("GET /v1/GetDevice?serial=c", kBearer));
  EXPECT_EQ(wire.Next().body, "{}\n");
  EXPECT_EQ(wire.Next().Status(), 200);
  EXPECT_EQ(wire.Next().Parsed()["serial"], "c");
}

TEST(HttpApiTest, OpenApiDescribesExactlyWhatIsServed) {
  const Host host;
  const Json paths = host.Http("GET /openapi.json").Parsed()["paths"];
  const Json schema = paths["/v1/SetDevice"]["post"]["requestBody"]["content"]["application/json"]["schema"];
  EXPECT_EQ(schema["required"], Json::array({"serial"}));
  EXPECT_EQ(schema["properties"]["serial"]["maxLength"], 128);
  EXPECT_EQ(schema["properties"]["channels"]["items"]["properties"]["online"]["type"], "boolean");
  for (const auto& [path, item] : paths.items()) {
    EXPECT_EQ(host.Http("GET " + path).Status() != 405, item.contains("get")) << path;
    EXPECT_THAT(host.Http("POST " + path).Status(),
                item.contains("post") ? testing::Matcher<int>(testing::AnyOf(200, 400)) : 405)
        << path;
  }
}

}  // namespace
}  // namespace easy::test
