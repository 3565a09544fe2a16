// The stable URLs, the callback and node-config, with no video.
#include <fmt/core.h>

#include <csignal>
#include <random>

#include "streaming_stub/video/MediaMtx.h"
#include "tests/fuzz/RtspCheck.h"
#include "tests/stub/VideoRig.h"

namespace easy::test {
namespace {

using stub::MediaMtx;

TEST(MediaMtxTest, EveryStreamHasOnePathThatMediaMtxTakes) {
  for (const char* serial : {"gate", "a-1", "_5F", "%41", "Tür 1", "x.sdp", "pull-a", "a:b@c?", "..", "+"}) {
    const stub::Stream stream{{serial, 12}, true};
    const std::string path = MediaMtx::PathOf(stream);
    EXPECT_THAT(path, testing::MatchesRegex("pull-[-A-Za-z0-9_.]+"));
    EXPECT_TRUE(MediaMtx::StreamAt(path) == stream) << path;
  }
  EXPECT_TRUE(MediaMtx::StreamAt("pull-a_b/0.sdp") == (stub::Stream{{"pull-a_b", 0}, false}));
  for (const char* path : {"", "gate", "pull-", "pull--1", "pull-1", "pull-_67ate-1", "pull-gate-01",
                           "pull-a_-1", ".sdp", "1.sdp", "a/b/1.sdp", "a/-1.sdp", "../1.sdp"}) {
    EXPECT_FALSE(MediaMtx::StreamAt(path).has_value()) << path;
  }
}

TEST(RtspParserTest, SurvivesDamagedRequests) {
  const std::string sound =
      "OPTIONS * RTSP/1.0\r\nCSeq: 1\r\n\r\nDESCRIBE rtsp://h:1/a%0d%0a/1?token=x RTSP/1.0\r\nCSeq: 2\r\n"
      "Content-Length: 2\r\n\r\nabDESCRIBE /source/a/k/pull-a-1 RTSP/1.0\r\n\r\n";
  ASSERT_THAT(FrameInPieces(sound, 1, stub::kRtspFraming).frames, SizeIs(3));
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string stream = sound;
    for (int change = 0; change <= round % 4; ++change)
      stream.replace(random() % stream.size(), random() % 4,
                     sound.substr(random() % sound.size(), random() % 6));
    ASSERT_TRUE(IsSafeAsRtsp(stream)) << stream;
  }
}

// Its node never runs.
class StableUrlTest : public testing::Test {
 protected:
  StubOptions Options(const std::string& cameras) const {
    return {.top = fmt::format("rtsp: {{listen: '{}'}}\nmedia_nodes: [{}]\ncameras:\n{}", Loopback(port),
                               node.Yaml(), cameras)};
  }
  Json Issue(const std::string& serial, int channel = 1) const {
    return host.Must("IssueToken", Json{{"serial", serial}, {"channel", channel}, {"viewer", "ann"}}.dump());
  }
  std::string NodeKey() const {
    const std::string printed = RunStub({"node-config", "a", "-c", host.file}).output;
    return printed.substr(printed.find("&key=") + 5, 32);
  }
  int Ask(const std::string& key, const Json& question) const {
    return host.Http("POST /media/auth?node=a&key=" + key, question.dump(), "").Status();
  }

  const uint16_t port = FreePort();
  const MediaServer node{"a"};
  Host host{Options("- {serial: gate, source: 'rtsp://admin:s3cret@192.0.2.7/main'}")};
};

TEST_F(StableUrlTest, RefusesWhatCannotBeWatchedAndSaysWhy) {
  const Device odd(host, "Tür");
  const Device nvr(host, "nvr", Json::parse(R"([{"Channel": "1", "Status": "offline"}])"));
  for (const char* url : {"rtsp_url", "hls_url"}) {
    EXPECT_EQ(Request(Issue("unknown")[url]).status, 404);
    EXPECT_EQ(Request(Issue("gate", 2)[url]).status, 404);
    EXPECT_EQ(Request(Issue("nvr")[url]).status, 404);
    EXPECT_THAT(Request(Issue("Tür")[url]).body, HasSubstr("change the serial"));
    EXPECT_EQ(Request(Issue("gate")[url]).status, 503);
  }
  EXPECT_EQ(Request("rtsp://" + Loopback(port) + "/gate/1").status, 401);
  EXPECT_EQ(Request("rtsp://" + Loopback(port) + "/gate").status, 404);
  EXPECT_EQ(host.Http("GET /hls/gate/1/index.m3u8").Status(), 401) << "the API's token opens no camera";
}

TEST_F(StableUrlTest, AnUnlistedChannelIsClosedWhenAnyListedOneOfItsSerialIs) {
  host.Configure(Options(
      "- {serial: cam, site: north}\n- {serial: cam, channel: 2, site: shut}\n- {serial: ca, site: north}\n"
      "sites: [{name: north}, {name: shut, time_zone: UTC, hours: []}]"));
  ASSERT_THAT(host.Reload(), HasSubstr("reloaded"));
  const auto isClosed = [&](const char* serial, int channel) {
    return Request(Issue(serial, channel)["rtsp_url"]).status == 403;
  };
  for (const int channel : {0, 2, 3}) EXPECT_TRUE(isClosed("cam", channel)) << channel;
  EXPECT_FALSE(isClosed("cam", 1));
  EXPECT_FALSE(isClosed("ca", 0));
  EXPECT_FALSE(isClosed("c", 0));
}

TEST_F(StableUrlTest, AnswersRtspInOrderAndClosesOnWhatIsNot) {
  Wire wire(port);
  wire.Send(
      "DESCRIBE /a/1 RTSP/1.0\r\nCSeq: 1\r\n\r\nOPTIONS * RTSP/1.0\r\ncseq: 2\r\n\r\n"
      "ANNOUNCE /a/1 RTSP/1.0\r\nCSeq: 3\r\nContent-Length: 3\r\n\r\nv=0GET / HTTP/1.1\r\n\r\n");
  for (const char* start :
       {"401 Unauthorized\r\nCSeq: 1", "200 OK\r\nCSeq: 2", "405 Method Not Allowed\r\nCSeq: 3", "400"})
    EXPECT_THAT(wire.Next().head, testing::StartsWith(std::string("RTSP/1.0 ") + start));
  EXPECT_TRUE(wire.Ends());
}

TEST_F(StableUrlTest, ShowsACamerasSourceOnlyToANodesKey) {
  const auto source = [&](const std::string& name, const std::string& key) {
    return Request(fmt::format("rtsp://{}/source/{}/{}/pull-gate-1", Loopback(port), name, key));
  };
  EXPECT_EQ(source("a", NodeKey()).status, 503) << "nothing says that the camera is this node's";
  ASSERT_EVENTUALLY(host.process->Errors().find("is down") != std::string::npos);
  EXPECT_EVENTUALLY(
      host.Call(
              "SetMediaNode",
              R"({"node": "a", "ip": "127.0.0.1", "http_port": 1, "rtsp_port": 2, "load": 0, "kind": "mediamtx"})")
              .Status() == 200 &&
      source("a", NodeKey()).location == "rtsp://admin:s3cret@192.0.2.7/main");
  EXPECT_EQ(source("a", std::string(32, '0')).status, 401);
  EXPECT_EQ(source("b", NodeKey()).status, 401);
  EXPECT_EQ(host.Call("GetCameraSource", R"({"serial": "gate", "channel": 1})").Status(), 404);
  EXPECT_THAT(host.process->Errors(), AllOf(Not(HasSubstr("s3cret")), Not(HasSubstr(NodeKey()))));
}

TEST_F(StableUrlTest, TheCallbackWantsTheNodesKeyAndRefusesWhatItDoesNotKnow) {
  const std::string key = NodeKey();
  const Json read{
      {"action", "read"},      {"protocol", "hls"},
      {"path", "pull-gate-1"}, {"id", nullptr},
      {"ip", "192.0.2.9"},     {"query", "a=b&token=" + Issue("gate")["token"].get<std::string>()}};
  EXPECT_EQ(Ask(key, read), 200);
  EXPECT_EQ(Ask("wrong", read), 401);
  for (const char* change : {R"({"action": "publish"})", R"({"action": "playback"})", R"({"action": "api"})",
                             R"({"protocol": "webrtc"})", R"({"path": "pull-yard-1"})", R"({"path": 7})",
                             R"({"protocol": "rtsp", "query": "relay=0"})"}) {
    Json changed = read;
    changed.update(Json::parse(change));
    EXPECT_EQ(Ask(key, changed), 401) << change;
  }
  EXPECT_EQ(Ask(key, Json::array()), 401);
  EXPECT_EQ(Ask(key, {{"action", "api"}, {"token", key}}), 200);
  host.Configure(Options("- {serial: gate}"));
  ASSERT_THAT(host.Reload(), HasSubstr("reloaded"));
  EXPECT_EQ(Ask(key, read), 401) << "the camera is no longer pulled";
}

TEST_F(StableUrlTest, APushIsLetInOnlyFromTheDeviceThatWasJustToldTo) {
  const std::string key = NodeKey();
  const auto publish = [&](const char* from, const char* path = "cam/1.sdp") {
    return Ask(key, {{"action", "publish"}, {"protocol", "rtsp"}, {"path", path}, {"ip", from}});
  };
  Device device(host, "cam");
  EXPECT_EQ(publish("127.0.0.1"), 401);
  host.Must("SetMediaNode", Json{{"node", "c"},
                                 {"ip", "127.0.0.1"},
                                 {"http_port", node.apiPort},
                                 {"rtsp_port", node.rtspPort},
                                 {"load", 0}}
                                .dump());
  const Wire start = BeginRest(host, "startdevicestream?device=cam&channel=1");
  device.Ack(device.Expect("MSG_SD_PUSH_STREAM_REQ"));
  EXPECT_EQ(publish("127.0.0.1"), 200);
  EXPECT_EQ(publish("192.0.2.9"), 401);
  EXPECT_EQ(publish("127.0.0.1", "cam/2.sdp"), 401);
  EXPECT_EQ(publish("127.0.0.1", "pull-cam-1"), 401);
  const Wire stop = BeginRest(host, "stopdevicestream?device=cam&channel=1");
  device.Ack(device.Expect("MSG_SD_STREAM_STOP_REQ"));
  EXPECT_EQ(publish("127.0.0.1"), 401);
}

TEST_F(StableUrlTest, RequestsAreServedWhileTenThousandCamerasAreReloaded) {
  std::string cameras;
  for (int index = 0; index < 10'000; ++index) {
    cameras += fmt::format(
        "- {{serial: camera-{0}, name: The camera in room {0}, site: site-{1}, source: "
        "'rtsp://admin:password@192.0.2.7/stream/{0}'}}\n",
        index, index / 50);
  }
  host.Configure(Options(cameras));
  host.process->Signal(SIGHUP);
  int served = 0;
  ASSERT_TRUE(
      Eventually([&] { return ++served, host.Http("GET /v1/ListCameras?site=site-199").Status() == 200; },
                 4 * kPatience));
  EXPECT_GT(served, 3);
  EXPECT_THAT(host.Must("ListCameras", R"({"site": "site-7"})")["cameras"], SizeIs(50));
}

TEST(NodeConfigTest, NamesSharedAddressesAndGuardsAnApiBeyondLoopback) {
  const TempDir folder;
  const auto print = [&](const std::string& name, const std::string& yaml) {
    return RunStub({"node-config", name, "-c", folder.Write("stub.yaml", yaml)});
  };
  const std::string nodes =
      "media_nodes: [{name: far, api: 'http://192.0.2.5:9997', rtsp: 'rtsp://far.example'}]\n";
  const Ended far = print(
      "far", nodes + "video: {callback_url: 'https://cms.example/x/', source_url: 'rtsp://cms.example'}");
  for (const char* part :
       {"\"https://cms.example/x/media/auth?node=far&key=", "\"rtsp://cms.example/source/far/",
        "authHTTPExclude: []", "rtspAddress: \":554\"", "hls: false", "hlsTrustedProxies: []"}) {
    EXPECT_THAT(far.output, HasSubstr(part));
  }
  EXPECT_THAT(print("fra", nodes).errors, HasSubstr("far"));
  for (const auto& [node, mistake] : std::map<std::string, std::string>{
           {"{name: a, rtsp: 'rtsp://h'}", "media_nodes[0].api is missing"},
           {"{name: a, api: 'http://h', rtsp: 'rtsp://h', trusted_proxies: [h]}", "trusted_proxies has h"},
           {"{name: a b}", "name must be"},
           {"{name: a, api: 'h:9997', rtsp: 'rtsp://h'}", "must be http://host:port"},
           {"{name: a, api: 'http://h', rtsp: 'rtsp://0.0.0.0:8554'}", "others can reach"},
           {"{name: a, api: 'http://h', rtsp: 'rtsp://h', hls: 'https://h'}", "hls_listen is needed"}}) {
    const Ended refused = print("a", "media_nodes: [" + node + "]");
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.errors, HasSubstr(mistake));
  }
}

}  // namespace
}  // namespace easy::test
