#include <fmt/core.h>
#include <sys/socket.h>

#include <csignal>
#include <filesystem>

#include "tests/stub/LinkPeers.h"
#include "tests/support/Paths.h"

namespace easy::test {
namespace {

namespace fs = std::filesystem;

const Json kCameraHeader = {{"AppType", "EasyCamera"}, {"TerminalType", "Linux"}};

std::string Registration(const Json& body, const Json& header = kCameraHeader) {
  return Posted("MSG_DS_REGISTER_REQ", body, "", header);
}

// The answer to `bytes`, as "HTTP status/ErrorNum", after which the server must close.
std::string Rejection(const Host& host, const std::string& bytes) {
  Wire wire(host.linkPort);
  wire.Send(bytes);
  const Packet reply = wire.Next();
  return fmt::format("{}/{}{}", reply.Status(), ErrorNum(reply), wire.Ends() ? "" : " and more");
}

TEST(DeviceLinkTest, ADeviceIsOnlineInEasyCmsKeysUntilItsConnectionCloses) {
  RedisServer redis;
  const Host host(OnRedis(redis));
  std::optional<Device> camera(std::in_place, host, "门 %s");
  const Packet ack = camera->Heartbeat();
  EXPECT_THAT(ack.head, testing::StartsWith("HTTP/1.1 200 OK\r\n"));
  EXPECT_EQ(Opened(ack),
            Json::parse(R"({"Header":{"Version":"v1","CSeq":"7","MessageType":"MSG_SD_REGISTER_ACK",
    "ErrorNum":"200","ErrorString":"Success OK"},"Body":{"Serial":"门 %s"}})"));
  auto record = redis.Run({"HGETALL", "Device:门 %s"}).Fields();
  EXPECT_EQ(record["Type"] + ' ' + record["DeviceType"] + ' ' + record["Channel"], "EasyCamera ARM_Linux 1");
  EXPECT_EQ(redis.Run({"HGET", "EasyCMS:" + record["EasyCMS"], "Port"}).text, std::to_string(host.linkPort));
  camera.reset();
  EXPECT_TRUE(Eventually([&] { return redis.Run({"EXISTS", "Device:门 %s"}).integer == 0; }));
}

TEST(DeviceLinkTest, ChannelsMergeAndShowAtOnce) {
  const Host host;
  Device nvr(host, "n", Json::parse(R"([{"Channel":"10","Name":"Yard","Status":"online"},{"Channel":2},
    {"Channel":"left"},7])"));
  nvr.body =
      Json::parse(R"({"Channels":[{"Channel":"10","Status":"offline"},{"Channel":"1","Name":"Hall"}]})");
  ASSERT_EQ(ErrorNum(nvr.Heartbeat()), "200");
  const Json device = host.Must("GetDevice", R"({"serial":"n"})");
  EXPECT_EQ(device["name"], "Gate");
  EXPECT_THAT(device["channels"],
              testing::UnorderedElementsAreArray(Json::parse(R"([{"channel":1,"name":"Hall","online":true},
    {"channel":2,"name":"","online":true},{"channel":10,"name":"Yard","online":false}])")));
}

TEST(DeviceLinkTest, TakesAnNvrWithEightThousandChannels) {
  const Host host;
  Json channels;
  for (int i = 1; i <= 8000; ++i)
    channels.push_back({{"Channel", i}, {"Name", "教室"}, {"Status", "online"}});
  const Device nvr(host, "n", channels);
  EXPECT_EQ(Opened(Rest(host, "getdeviceinfo?device=n"))["Body"]["ChannelCount"], "8000");
}

TEST(DeviceLinkTest, UntidyMessagesAreOrdinary) {
  const Host host;
  const std::string text =
      "{\"EasyDarwin\":{\"Header\":{\"CSeq\":3,\"MessageType\":\"MSG_DS_REGISTER_REQ\","
      "\"AppType\":\"EasyCamera\",\"TerminalType\":\"iOS\"},"
      "\"Body\":{\"Serial\":42,\"Name\":\"\xb4\xf3\\t\xc3\xc5\",\"Tag\":\"" +
      std::string(2000, 't') + "\"}}}";
  const std::string frame =
      fmt::format("POST /protocol/cms/device/register HTTP/1.1\ncontent-length:{}\n\n{}", text.size(), text);
  Wire wire(host.linkPort);
  for (const char byte : frame) wire.Send({&byte, 1});
  wire.Send(frame + "HTTP/1.1 200 OK\r\n\r\n" + Registration({{"Serial", "42"}}, {{"CSeq", {{"a", 1}}}}));
  for (const char* cseq : {"3", "3", ""}) {
    const Json ack = Opened(wire.Next());
    EXPECT_EQ(ack["Header"]["CSeq"], cseq);
    EXPECT_EQ(ack["Body"]["Serial"], "42");
  }
  EXPECT_EQ(host.Must("GetDevice", R"({"serial":"42"})")["name"], "大 门");
}

TEST(DeviceLinkTest, ABadMessageCostsOnlyItsOwnConnection) {
  const Host host;
  Device bystander(host, "c");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"\x16\x03\x01 hello\r\n", "400/400"},
      {HttpRequest("POST /", ""), "400/400"},
      {HttpRequest("POST /", "", "{\"EasyDarwin\":"), "400/400"},
      {HttpRequest("POST /", "", R"({"EasyDarwin":[1]})"), "400/400"},
      {HttpRequest("POST /", "", std::string(1'000'000, '[')), "400/400"},
      {HttpRequest("POST /", "", std::string(5 << 20, ' ')), "413/400"},
      {"GET /" + std::string(70'000, 'x'), "413/400"},
      {Posted("MSG_DS_OTHER_REQ", {}), "501/501"},
      {Posted("MSG_DS_POST_SNAP_REQ", {{"Serial", "c"}}), "200/401"},
      {Posted("MSG_DS_PUSH_STREAM_ACK", {{"Serial", "c"}}), "200/401"},
      {Registration(nullptr), "200/400"},
      {Registration({{"Serial", "../c"}}), "200/400"},
      {Registration({{"Serial", std::string(129, 'c')}}), "200/400"},
      {Registration({{"Serial", "c"}}, {{"AppType", "EasyCamera"}}), "200/400"},
      {Registration({{"Serial", "c"}}, {{"AppType", "Toaster"}, {"TerminalType", "Linux"}}), "200/400"},
      {Registration({{"Serial", "c"}}, {{"AppType", "EasyNVR"}, {"TerminalType", std::string(999, 'x')}}),
       "200/400"},
  };
  for (const auto& [bytes, answer] : cases) EXPECT_EQ(Rejection(host, bytes), answer) << bytes.substr(0, 200);
  EXPECT_EQ(ErrorNum(bystander.Heartbeat()), "200");
  EXPECT_EQ(host.Must("ListDevices")["devices"].size(), 1U);
}

TEST(DeviceLinkTest, ADeviceNeedsTheSecretAndSpeaksOnlyForItself) {
  Host host({.link = "secret: s3, trusted_networks: [127.0.0.0/8]"});
  Device camera(host, "c");
  for (const char* token : {"", "s", "s33"}) {
    EXPECT_EQ(Rejection(host, Registration({{"Serial", "c"}, {"Token", token}})), "200/401");
  }
  for (const char* type :
       {"MSG_DS_REGISTER_REQ", "MSG_DS_POST_SNAP_REQ", "MSG_CS_FREE_STREAM_REQ", "MSG_CS_DEVICE_LIST_REQ"}) {
    EXPECT_EQ(ErrorNum(camera.Ask(type, {{"Serial", "other"}, {"Token", "s3"}, {"Image", "AAAA"}})), "403")
        << type;
  }
  EXPECT_FALSE(IsOnline(host, "other"));

  host.Configure({.link = "secret: rotated"});
  host.Reload();
  EXPECT_THROW(Device(host, "d"), std::runtime_error);
  EXPECT_EQ(ErrorNum(camera.Heartbeat()), "200");
  EXPECT_THAT(host.process->Errors(), testing::AllOf(HasSubstr("device_link.secret"), Not(HasSubstr("s33"))));
}

TEST(DeviceLinkTest, ListeningBeyondLoopbackNeedsAGuard) {
  const TempDir folder;
  const auto check = [&](const std::string& keys) {
    return RunStub(
        {"check", "-c",
         folder.Write("a.yaml", "advertise: 192.0.2.1\ndevice_link: {listen: '0.0.0.0:1', " + keys + "}")});
  };
  EXPECT_THAT(check("").errors, HasSubstr("a.yaml:2: device_link.listen is beyond loopback"));
  EXPECT_THAT(check("trusted_networks: [lan]").errors, HasSubstr("device_link.trusted_networks"));
  EXPECT_EQ(check("secret: s").status, 0);
  EXPECT_EQ(check("trusted_networks: [10.0.0.0/8]").status, 0);
}

TEST(DeviceLinkTest, AReconnectingDeviceReplacesItsOldConnectionOnAnyNode) {
  RedisServer redis;
  const Host first(OnRedis(redis));
  const Host second(OnRedis(redis));
  Device oldest(first, "c");
  Device older(first, "c");
  EXPECT_TRUE(oldest.Ends());
  Device newest(second, "c");
  EXPECT_TRUE(older.Ends());
  const Json node = second.Must("GetStatus")["node"];
  EXPECT_TRUE(Always([&] { return first.Must("GetDevice", R"({"serial":"c"})")["node"] == node; }, 300ms));
  EXPECT_EQ(ErrorNum(newest.Heartbeat()), "200");
}

TEST(DeviceLinkTest, DevicesStayConnectedWithoutRedisAndAreAnnouncedWhenItReturns) {
  RedisServer redis;
  const Host host(OnRedis(redis));
  Device before(host, "before");
  std::optional<Device> leaver(std::in_place, host, "leaver");
  redis.Kill();
  EXPECT_EQ(ErrorNum(before.Heartbeat()), "200");
  leaver.reset();
  const Device during(host, "during");
  EXPECT_THAT(ErrorNum(Rest(host, "getdevicelist")), testing::AnyOf("503", "408"));
  redis.Start();
  EXPECT_TRUE(Eventually([&] {
    return redis.Run({"EXISTS", "Device:before", "Device:during"}).integer == 2;
  }));
  EXPECT_FALSE(IsOnline(host, "leaver"));
}

TEST(DeviceLinkTest, SilenceOrAMessageThatNeverEndsClosesTheConnection) {
  const Host host({.link = "idle_timeout: 2s"});
  Device silent(host, "silent");
  Device trickling(host, "trickling");
  Device lively(host, "lively");
  Wire mute(host.linkPort);
  trickling.Send("POST / HTTP/1.1\r\nContent-Length: 99999\r\n\r\n");
  EXPECT_TRUE(Eventually([&] {
    trickling.Send(" ");
    return ErrorNum(lively.Heartbeat()) == "200" && !IsOnline(host, "silent") && !IsOnline(host, "trickling");
  }));
  EXPECT_TRUE(IsOnline(host, "lively"));
  EXPECT_TRUE(silent.Ends());
  EXPECT_TRUE(mute.Ends());
}

TEST(DeviceLinkTest, APeerThatNeverReadsIsHeldBackAndThenDropped) {
  const Host host({.link = "idle_timeout: 2s"});
  const Device deaf(host, "deaf");
  std::string heartbeats;
  for (int i = 0; i < 1000; ++i) heartbeats += Registration({{"Serial", "deaf"}});
  size_t sent = 0;
  while (sent < 200'000'000 && deaf.Send(heartbeats)) sent += heartbeats.size();
  EXPECT_LT(sent, 100'000'000U);
  EXPECT_TRUE(Eventually([&] { return !IsOnline(host, "deaf"); }));
}

TEST(DeviceLinkTest, AClientThatHasFinishedSendingStillGetsEveryAnswer) {
  const Host host;
  Wire wire(host.linkPort);
  const std::string list = Posted("MSG_CS_DEVICE_LIST_REQ", Json::object(), kBearer);
  wire.Send(list + list);
  shutdown(wire.Socket().Get(), SHUT_WR);
  for (int i = 0; i < 2; ++i) EXPECT_EQ(ErrorNum(wire.Next()), "200");
  EXPECT_TRUE(wire.Ends());
}

TEST(DeviceLinkTest, RunningOutOfDescriptorsPausesAcceptingAndNothingElse) {
  const Host host({.launcher = {"prlimit", "--nofile=80"}});
  Device camera(host, "c");
  std::vector<Wire> crowd;
  for (int i = 0; i < 80; ++i) crowd.emplace_back(host.linkPort);
  const auto complaints = [&] { return std::ranges::count(host.process->Errors(), '('); };
  ASSERT_TRUE(Eventually([&] { return host.process->Errors().find("ulimit -n") != std::string::npos; }));
  EXPECT_TRUE(Always([&] { return complaints() < 40; }, 500ms));
  EXPECT_EQ(ErrorNum(camera.Heartbeat()), "200");
  crowd.clear();
  EXPECT_NO_THROW(Device(host, "d"));
}

TEST(DeviceLinkTest, ASnapshotIsServedAtItsUrlBehindTheToken) {
  const Host host;
  Device camera(host, "..");
  const Json ack = Opened(
      camera.Ask("MSG_DS_POST_SNAP_REQ", {{"Serial", ".."}, {"Type", "JPEG"}, {"Image", "/9j/\nAA=="}}));
  EXPECT_EQ(ack["Header"]["MessageType"], "MSG_SD_POST_SNAP_ACK");
  EXPECT_EQ(ack["Body"], Json::parse(R"({"Serial":"..","Channel":"1"})"));
  const std::string path = "/snap/../.._1.JPEG";
  EXPECT_EQ(Opened(Rest(host, "getdeviceinfo?device=.."))["Body"]["SnapURL"],
            "http://" + Loopback(host.linkPort) + path);
  EXPECT_EQ(Rest(host, path).body, std::string("\xff\xd8\xff\0", 4));
  EXPECT_EQ(Rejection(host, HttpRequest("GET " + path, "")), "401/401");
  EXPECT_EQ(Rest(host, "/snap/../api_token").Status(), 404);

  for (const Json& bad :
       {Json{{"Image", "not base64!"}}, Json{{"Image", "AAAA-AAA"}}, Json{{"Image", ""}},
        Json{{"Image", std::string(3 << 20, 'A')}}, Json{{"Image", "AAAA"}, {"Channel", 999}}}) {
    EXPECT_EQ(ErrorNum(camera.Ask("MSG_DS_POST_SNAP_REQ", bad)), "400");
  }
  EXPECT_EQ(ErrorNum(camera.Ask("MSG_DS_POST_SNAP_REQ", {{"Type", "IDR"}, {"Image", "AAAA"}})), "200");
  EXPECT_EQ(Rest(host, path).body.size(), 4U);
  EXPECT_EQ(std::distance(fs::directory_iterator(host.folder.Path("state/snapshots")), {}), 1);
}

TEST(DeviceLinkTest, ADeviceCanUploadOnlyItsOwnSnapshotAndAStrangerNone) {
  const Host host;
  Device camera(host, "own");
  const Device other(host, "other");
  const auto upload = [](Wire& sender, const char* serial) {
    sender.Send(HttpRequest("POST /protocol/ums/device/uploadsnap", "",
                            Json{{"serial", serial}, {"data", "aGk="}}.dump()));
    return sender.Next().Parsed()["code"];
  };
  Wire stranger(host.linkPort);
  EXPECT_EQ(upload(stranger, "own"), 401);
  EXPECT_EQ(upload(camera, "other"), 403);
  EXPECT_EQ(upload(camera, "own"), 0);
  EXPECT_EQ(ErrorNum(camera.Heartbeat()), "200");
}

TEST(DeviceLinkTest, AClientCanUploadASnapshotWhichIsKeptForADay) {
  Host host;
  const Device camera(host, "a b_1");
  const auto upload = [&](const std::string& serial, const Json& channel = 2) {
    Wire wire(host.linkPort);
    wire.Send(HttpRequest(
        "POST /protocol/ums/device/uploadsnap", kBearer,
        Json{{"serial", serial}, {"channel", channel}, {"data", "data:image/jpeg;base64,aGk="}}.dump()));
    return wire.Next().Parsed()["code"];
  };
  EXPECT_EQ(upload("absent"), 404);
  EXPECT_EQ(upload("a b_1", "first"), 404);
  EXPECT_EQ(upload("a b_1"), 0);
  const std::string path = "/snap/a%20b_1/a%20b_1_2.JPEG";
  for (const auto& [age, body] : {std::pair{23h, true}, std::pair{25h, false}}) {
    host.Stop(SIGTERM);
    fs::last_write_time(*fs::directory_iterator(host.folder.Path("state/snapshots")),
                        fs::file_time_type::clock::now() - age);
    host.Start();
    EXPECT_EQ(Rest(host, path).body == "hi", body);
  }
}

TEST(SimulatorTest, ItsFleetRegistersChurnsAndObeys) {
  const Host host({.link = "secret: s3"});
  host.AddMediaNode("a");
  ChildProcess fleet({ProgramPath("streaming_stub"), "simulate", "-c", host.file, "--cameras", "30", "--nvrs",
                      "2", "--channels", "3", "--heartbeat", "50ms", "--churn", "5", "--snapshot",
                      host.folder.Write("a.jpg", "picture")});
  EXPECT_TRUE(Eventually([&] { return Opened(Rest(host, "getdevicelist"))["Body"]["DeviceCount"] == "32"; }));
  EXPECT_TRUE(
      Eventually([&] { return ErrorNum(Rest(host, "startdevicestream?device=nvr2&channel=3")) == "200"; }));
  EXPECT_TRUE(Eventually([&] { return Rest(host, "/snap/cam9/cam9_1.JPEG").body == "picture"; }));
  const auto hasChurned =
      testing::Matches(testing::ContainsRegex("/32 online, (3[3-9]|[4-9][0-9]) registrations"));
  EXPECT_TRUE(Eventually([&] { return hasChurned(fleet.Output()); })) << fleet.Output();
  fleet.Signal(SIGINT);
  EXPECT_EQ(fleet.Wait(), 0);
}

TEST(SimulatorTest, SaysWhyItsDevicesAreRefused) {
  const Host host({.link = "secret: s3"});
  const Ended ended =
      RunStub({"simulate", "--server", Loopback(host.linkPort), "--cameras", "2", "--duration", "2s"});
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.errors, testing::ContainsRegex("2 of 2 devices never came online.*device_link.secret"));
}

}  // namespace
}  // namespace easy::test
