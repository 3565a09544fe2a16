#include <fmt/core.h>

#include "tests/stub/LinkPeers.h"

namespace easy::test {
namespace {

const Json kChannels = Json::parse(R"([{"Channel":"1","Name":"Yard","Status":"online"},
                                       {"Channel":"2","Name":"Hall","Status":"offline"}])");

Json WithoutRoute(Json command) {
  for (const char* key : {"From", "To", "Via"}) EXPECT_EQ(command["Body"].erase(key), 1U) << key;
  return command["Body"];
}

// "MessageType ErrorNum Body".
std::string Summary(const Packet& reply) {
  Json message = Opened(reply);
  return fmt::format("{} {} {}", message["Header"].value("MessageType", ""), ErrorNum(reply),
                     message["Body"].dump());
}

// An NVR and a camera on one node, and clients on the same node or on another.
class ClientCallsTest : public testing::TestWithParam<bool> {
 protected:
  const Host& Front() const { return fOther ? *fOther : home; }

  Packet Post(Wire& client, const std::string& type, const Json& body) const {
    client.Send(Posted(type, body, kBearer));
    return client.Next();
  }

  static Json Talk(const std::string& command) {
    return {{"Serial", "C7"},     {"Channel", "1"},       {"Reserve", "1"},      {"Protocol", "ONVIF"},
            {"Command", command}, {"AudioType", "G711A"}, {"AudioData", "AAAA"}, {"Pts", "20"}};
  }

  void StartTalking(Wire& client) {
    client.Send(Posted("MSG_CS_TALKBACK_CONTROL_REQ", Talk("START"), kBearer));
    camera.Ack(camera.Expect("MSG_SD_CONTROL_TALKBACK_REQ"));
    EXPECT_EQ(
        Summary(client.Next()),
        R"(MSG_SC_TALKBACK_CONTROL_ACK 200 {"Channel":"1","Protocol":"ONVIF","Reserve":"1","Serial":"C7"})");
  }

  StubOptions Options(const std::string& commandTimeout = "1m") const {
    return {.module = OnRedis(redis).module + ", node_ttl: 5m, command_timeout: " + commandTimeout};
  }
  void SetCommandTimeout(const std::string& timeout) {
    home.Configure(Options(timeout));
    ASSERT_THAT(home.Reload(), HasSubstr("reloaded"));
  }

  RedisServer redis;
  Host home{Options()};
  Device nvr{home, "N42", kChannels};
  Device camera{home, "C7"};

 private:
  const std::unique_ptr<Host> fOther = GetParam() ? std::make_unique<Host>(Options()) : nullptr;
};

INSTANTIATE_TEST_SUITE_P(Nodes, ClientCallsTest, testing::Bool(),
                         [](const auto& each) { return each.param ? "Two" : "One"; });

TEST_P(ClientCallsTest, ListsAndDescribesDevices) {
  const std::string snap = "http://" + Loopback(home.linkPort) + "/snap/";
  Json list = Json::parse(R"({"DeviceCount":"2","Devices":[
    {"Serial":"C7","Name":"Gate","Tag":"east","AppType":"EasyCamera","TerminalType":"ARM_Linux"},
    {"Serial":"N42","Name":"Gate","Tag":"east","AppType":"EasyNVR","TerminalType":"ARM_Linux"}]})");
  list["Devices"][0]["SnapURL"] = snap + "C7/C7_1.JPEG";
  EXPECT_EQ(Summary(Rest(Front(), "getdevicelist")), "MSG_SC_DEVICE_LIST_ACK 200 " + list.dump());
  EXPECT_EQ(
      Opened(Rest(Front(),
                  "/API/V1/GetDeviceList?apptype=EasyNVR&TERMINALTYPE=iOS|ARM_Linux"))["Body"]["Devices"],
      Json::array({list["Devices"][1]}));
  EXPECT_EQ(Opened(Rest(Front(), "getdevicelist?TerminalType=Linux"))["Body"].dump(),
            R"({"DeviceCount":"0"})");

  Json info{{"Serial", "N42"}, {"ChannelCount", "2"}, {"Channels", kChannels}};
  for (const int i : {0, 1}) info["Channels"][i]["SnapURL"] = fmt::format("{}N42/N42_{}.JPEG", snap, i + 1);
  EXPECT_EQ(Summary(Rest(Front(), "getdeviceinfo?device=N42")), "MSG_SC_DEVICE_INFO_ACK 200 " + info.dump());
  EXPECT_EQ(Summary(Rest(Front(), "getdeviceinfo?device=none")), "MSG_SC_DEVICE_INFO_ACK 603 null");

  Wire client(Front().linkPort);
  EXPECT_EQ(Opened(Post(client, "MSG_CS_DEVICE_LIST_REQ", Json::object()))["Body"], list);
  EXPECT_EQ(Opened(Post(client, "MSG_CS_DEVICE_INFO_REQ", {{"Serial", "N42"}}))["Body"]["SnapURL"],
            snap + "N42/N42_1.JPEG");
  EXPECT_EQ(ErrorNum(Post(client, "MSG_CS_DEVICE_INFO_REQ", {{"Serial", "none"}})), "603");
}

TEST_P(ClientCallsTest, ViewersOfEitherQualityShareAPushUntilTheStreamEnds) {
  const std::string start = "startdevicestream?device=C7&channel=1&reserve=";
  Front().AddMediaNode("a");
  Wire first = BeginRest(Front(), start + "0");
  camera.Ack(camera.Expect("MSG_SD_PUSH_STREAM_REQ"));
  EXPECT_EQ(ErrorNum(first.Next()), "200");
  EXPECT_EQ(ErrorNum(Rest(Front(), start + "1")), "200");
  for (const bool live : {true, false}) {
    Front().Must("UpdateStreamInfo",
                 Json{{"serial", "C7"}, {"channel", 1}, {"node", "a"}, {"live", live}}.dump());
  }
  home.Must("ListMediaNodes");  // a round trip, by which word of the end has come
  const Wire later = BeginRest(Front(), start + "1");
  EXPECT_EQ(camera.Expect("MSG_SD_PUSH_STREAM_REQ")["Body"]["Reserve"], "1");
}

TEST_P(ClientCallsTest, ManyCommandsMayAwaitOneDeviceAndNoSpeedKeepsItFromStopping) {
  std::vector<Wire> clients;
  std::vector<Json> commands;
  for (int i = 0; i < 100; ++i)
    clients.push_back(BeginRest(Front(), "ptzcontrol?device=C7&command=stop&speed=undefined"));
  for (int i = 0; i < 100; ++i) commands.push_back(camera.Expect("MSG_SD_CONTROL_PTZ_REQ"));
  for (const Json& command : commands) camera.Ack(command);
  for (Wire& client : clients) EXPECT_EQ(ErrorNum(client.Next()), "200");
}

TEST_P(ClientCallsTest, FiftyViewersCauseOnePush) {
  const std::string start = "startdevicestream?device=N42&channel=1&reserve=0";
  EXPECT_EQ(Summary(Rest(Front(), start)),
            R"(MSG_SC_START_STREAM_ACK 503 {"Channel":"1","Reserve":"0","Serial":"N42","Service":""})");
  Front().AddMediaNode("a");
  Await("both nodes to see it", [&] { return home.Must("ListMediaNodes")["nodes"].size() == 1; });
  std::vector<Wire> viewers;
  for (int i = 0; i < 50; ++i) viewers.push_back(BeginRest(i % 2 == 0 ? Front() : home, start));
  const Json push = nvr.Expect("MSG_SD_PUSH_STREAM_REQ");
  EXPECT_EQ(push["Header"]["CSeq"], "1");
  EXPECT_EQ(WithoutRoute(push).dump(),
            R"({"Channel":"1","Reserve":"0","Serial":"N42","Server_IP":"192.0.2.5","Server_PORT":"10554"})");
  nvr.Ack(push);
  const std::string started = R"(MSG_SC_START_STREAM_ACK 200 {"Channel":"1","Reserve":"0","Serial":"N42",)"
                              R"("Service":"IP=192.0.2.5;Port=10008;Type=EasyDarwin"})";
  for (Wire& viewer : viewers) {
    EXPECT_EQ(Summary(viewer.Next()), started);
    EXPECT_TRUE(viewer.Ends());
  }
  Front().Must("UpdateStreamInfo", R"({"serial":"N42","channel":1,"node":"a","live":true})");
  EXPECT_EQ(Summary(Rest(Front(), start)), started);
  EXPECT_EQ(Opened(nvr.Heartbeat())["Header"]["MessageType"], "MSG_SD_REGISTER_ACK") << "no other push came";
}

TEST_P(ClientCallsTest, CarriesEachCommandToTheDeviceAndItsAnswerBack) {
  struct Case {
    std::string call, command, sent, reply;
  };
  const std::vector<Case> cases = {
      {"stopdevicestream?device=C7&channel=x", "MSG_SD_STREAM_STOP_REQ",
       R"({"Channel":"1","Protocol":"","Reserve":"1","Serial":"C7"})",
       R"(MSG_SC_STOP_STREAM_ACK 200 {"Channel":"1","Reserve":"1","Serial":"C7"})"},
      {"ptzcontrol?device=C7&channel=1&protocol=onvif&actiontype=single&command=left&speed=3&reserve=0",
       "MSG_SD_CONTROL_PTZ_REQ",
       R"({"ActionType":"SINGLE","Channel":"1","Command":"LEFT","Protocol":"ONVIF","Reserve":"0","Serial":"C7","Speed":"3"})",
       R"(MSG_SC_PTZ_CONTROL_ACK 200 {"Channel":"1","Protocol":"ONVIF","Reserve":"0","Serial":"C7"})"},
      {"presetcontrol?device=C7&protocol=ONVIF&command=goto&preset=2", "MSG_SD_CONTROL_PRESET_REQ",
       R"({"Channel":"1","Command":"GOTO","Preset":"2","Protocol":"ONVIF","Reserve":"1","Serial":"C7"})",
       R"(MSG_SC_PRESET_CONTROL_ACK 200 {"Channel":"1","Protocol":"ONVIF","Reserve":"1","Serial":"C7"})"},
  };
  for (const Case& each : cases) {
    for (const std::string errorNum : {"200", "405"}) {
      Wire client = BeginRest(Front(), each.call);
      const Json command = camera.Expect(each.command);
      EXPECT_EQ(WithoutRoute(command).dump(), each.sent);
      camera.Ack(command, errorNum);
      const Packet reply = client.Next();
      if (errorNum == "200") {
        EXPECT_EQ(Summary(reply), each.reply);
      } else {
        EXPECT_EQ(ErrorNum(reply), "701");
        EXPECT_THAT(reply.body, HasSubstr("405"));
      }
    }
  }
}

TEST_P(ClientCallsTest, OurOwnApiHasTheCommandsToo) {
  Wire client(Front().apiPort);
  client.Send(HttpRequest("POST /v1/ControlPTZ", kBearer, R"({"serial":"C7","channel":1,"command":"UP"})"));
  const Json command = camera.Expect("MSG_SD_CONTROL_PTZ_REQ");
  EXPECT_EQ(command["Body"]["Command"], "UP");
  camera.Ack(command);
  EXPECT_EQ(client.Next().Status(), 200);
}

TEST_P(ClientCallsTest, AStreamIsStartedOnlyOnANodeOfTheKindAskedFor) {
  Front().AddMediaNode("idle", "192.0.2.1");
  Front().Must("SetMediaNode",
               R"({"node":"busy","ip":"192.0.2.2","http_port":1,"rtsp_port":2,"load":9,"kind":"guarded"})");
  Wire client(Front().apiPort);
  client.Send(
      HttpRequest("POST /v1/StartDeviceStream", kBearer, R"({"serial":"C7","channel":1,"kind":"guarded"})"));
  const Json command = camera.Expect("MSG_SD_PUSH_STREAM_REQ");
  EXPECT_EQ(command["Body"]["Server_IP"], "192.0.2.2");
  camera.Ack(command);
  EXPECT_EQ(client.Next().Status(), 200);
}

TEST_P(ClientCallsTest, SilenceIsAnErrorAndNoLateOrForeignAnswerCounts) {
  const std::string call = "presetcontrol?device=C7&command=GOTO&preset=2";
  SetCommandTimeout("1s");
  Wire first = BeginRest(Front(), call);
  const Json unanswered = camera.Expect("MSG_SD_CONTROL_PRESET_REQ");
  nvr.Ack(unanswered);
  EXPECT_EQ(ErrorNum(first.Next()), "408");
  SetCommandTimeout("1m");
  Wire second = BeginRest(Front(), call);
  const Json answered = camera.Expect("MSG_SD_CONTROL_PRESET_REQ");
  camera.Ack(unanswered, "500");
  camera.Ack(answered);
  EXPECT_EQ(ErrorNum(second.Next()), "200");
  EXPECT_EQ(ErrorNum(camera.Heartbeat()), "200");
}

TEST_P(ClientCallsTest, ADeviceThatLeavesInPlaceOfAnsweringIsAnError) {
  std::optional<Device> leaver(std::in_place, home, "L");
  Wire client = BeginRest(Front(), "stopdevicestream?device=L");
  leaver->Expect("MSG_SD_STREAM_STOP_REQ");
  leaver.reset();
  const Packet reply = client.Next();
  EXPECT_EQ(ErrorNum(reply), "408");
  EXPECT_THAT(reply.body, HasSubstr("closed"));
}

TEST_P(ClientCallsTest, ACommandThatCannotBeSentIsAnHttp400) {
  Front().AddMediaNode("a");
  for (const char* call :
       {"startdevicestream", "startdevicestream?device=none", "startdevicestream?device=N42&channel=2",
        "stopdevicestream?device=none", "ptzcontrol?device=C7", "ptzcontrol?device=C7&command=dance",
        "ptzcontrol?device=C7&command=up&speed=fast", "presetcontrol?device=%ff&command=goto&preset=1"}) {
    EXPECT_EQ(Rest(Front(), call).Status(), 400) << call;
  }
}

TEST_P(ClientCallsTest, TalkbackBelongsToOneConnectionAtATime) {
  const std::string talk = "MSG_CS_TALKBACK_CONTROL_REQ";
  std::optional<Wire> first(std::in_place, Front().linkPort);
  Wire second(home.linkPort);
  EXPECT_EQ(ErrorNum(Post(*first, talk, Talk("SENDDATA"))), "400");
  StartTalking(*first);
  EXPECT_EQ(ErrorNum(Post(second, talk, Talk("START"))), "409");
  EXPECT_EQ(ErrorNum(Post(second, talk, Talk("STOP"))), "400");
  EXPECT_EQ(ErrorNum(Post(*first, talk, Talk("SENDDATA"))), "200");
  EXPECT_EQ(WithoutRoute(camera.Expect("MSG_SD_CONTROL_TALKBACK_REQ")), Talk("SENDDATA"));
  first.reset();
  EXPECT_EQ(camera.Expect("MSG_SD_CONTROL_TALKBACK_REQ")["Body"]["Command"], "STOP");
  StartTalking(second);
}

TEST_P(ClientCallsTest, ALiveMediaNodeMayFreeAStreamWithoutTheToken) {
  const std::string free =
      Posted("MSG_CS_FREE_STREAM_REQ", {{"Serial", "C7"}, {"Channel", "1"}}, "", {{"AppType", "EasyDarwin"}});
  Front().AddMediaNode("far");
  Wire stranger(Front().linkPort);
  stranger.Send(free);
  EXPECT_EQ(ErrorNum(stranger.Next()), "401");
  Front().AddMediaNode("near", "127.0.0.1");
  Wire node(Front().linkPort);
  node.Send(free);
  camera.Ack(camera.Expect("MSG_SD_STREAM_STOP_REQ"));
  EXPECT_EQ(Summary(node.Next()),
            R"(MSG_SC_FREE_STREAM_ACK 200 {"Channel":"1","Protocol":"","Reserve":"1","Serial":"C7"})");
  node.Send(Posted("MSG_CS_DEVICE_LIST_REQ", Json::object()));
  EXPECT_EQ(ErrorNum(node.Next()), "401");
}

TEST(RestApiTest, NeedsTheTokenOrATrustedAddress) {
  Host host({.link = "trusted_networks: [10.0.0.0/8]"});
  const auto status = [&](const std::string& query) {
    Wire wire(host.linkPort);
    wire.Send(HttpRequest("GET /api/v1/getdevicelist" + query, ""));
    return wire.Next().Status();
  };
  EXPECT_EQ(status(""), 401);
  EXPECT_EQ(status("?token="), 401);
  EXPECT_EQ(status("?token=test-token"), 200);
  host.Configure({.link = "trusted_networks: [127.0.0.0/8]"});
  host.Reload();
  EXPECT_EQ(status(""), 200);
}

TEST(RestApiTest, DescribesTheServerAndItselfAndCannotRestartIt) {
  const Host host;
  const Packet info = Rest(host, "getserverinfo");
  EXPECT_THAT(info.head, HasSubstr("Access-Control-Allow-Origin: *"));
  EXPECT_THAT(Summary(info),
              testing::MatchesRegex(R"(MSG_SC_SERVER_INFO_ACK 200 .*"Hardware":".+"InterfaceVersion":"v1",)"
                                    R"("Load":"1","RunningTime":".+"Server":"streaming_stub.*)"));
  for (const char* other : {"/", "help"}) {
    const Json usage = Opened(Rest(host, other));
    EXPECT_EQ(usage["Header"]["MessageType"], "MSG_SC_SERVER_USAGES_ACK");
    EXPECT_EQ(usage["Body"]["API"].size(), 7U);
  }
  for (const char* call : {"restart", "getbaseconfig", "setbaseconfig?ServiceWanIP=x"})
    EXPECT_EQ(Rest(host, call).Status(), 501);
}

TEST(RestApiTest, ListsMoreDevicesThanOnePageHolds) {
  const Host host;
  Wire api(host.apiPort);
  for (int i = 0; i < 1100; ++i) {
    api.Send(HttpRequest("POST /v1/SetDevice", kBearer, fmt::format(R"({{"serial":"c{}"}})", i)));
    ASSERT_EQ(api.Next().Status(), 200);
  }
  EXPECT_EQ(Opened(Rest(host, "getdevicelist"))["Body"]["Devices"].size(), 1100U);
}

}  // namespace
}  // namespace easy::test
