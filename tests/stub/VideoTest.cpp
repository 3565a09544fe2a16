// Real video through two real nodes.
#include <fmt/core.h>

#include <csignal>

#include "tests/stub/SlowVideoTest.h"

namespace easy::test {
namespace {

TEST_F(SlowVideoTest, APulledCameraPlaysEverywhereOverOneConnectionAndNoneWhenIdle) {
  Start();
  EXPECT_EQ(camera->Connections(), 0U);
  const Pass pass = Issue("Tür 1_-?");
  std::optional<Viewer> viewer(pass.rtsp);
  ASSERT_TRUE(viewer->Sees()) << viewer->Errors();
  EXPECT_TRUE(GstreamerSees(pass.rtsp));
  EXPECT_TRUE(FfmpegSees(pass.hls));
  MediaServer& node = NodeOf("Tür 1_-?");
  EXPECT_THAT(node.Streams(), ElementsAre("pull-T_C3_BCr_201_5F-_3F-1"));
  {
    Viewer astray(Other(node).RtspUrl(node.Streams().at(0) + "?token=" + pass.token));
    EXPECT_TRUE(astray.Sees()) << astray.Errors();
    EXPECT_EQ(camera->Connections(), 1U);
    EXPECT_EQ(&NodeOf("Tür 1_-?"), &node);
  }
  const std::string record = host->Must("ListViews").dump();
  EXPECT_THAT(record, AllOf(HasSubstr(R"("protocol":"hls")"), HasSubstr(R"("protocol":"rtsp")"),
                            HasSubstr("127.0.0.1")));
  const std::string proxied = "GET /" + node.Streams().at(0) + "/index.m3u8?token=" + pass.token;
  Wire proxy(node.hlsPort);
  proxy.Send(HttpRequest(proxied, "Host: here\r\nX-Forwarded-For: 192.0.2.9\r\n"));
  EXPECT_EVENTUALLY(host->Must("ListViews").dump().find("192.0.2.9") != std::string::npos);
  viewer.reset();
  EXPECT_TRUE(Eventually([&] { return camera->Connections() == 0; }, 2 * kPatience));
  EXPECT_EVENTUALLY(RouteOf("Tür 1_-?")["is_on"] == false);
  for (const std::string& said : {host->process->Errors(), a.process->Output(), b.process->Output(),
                                  host->Must("ListCameras").dump(), host->folder.Read("a.yml")}) {
    EXPECT_THAT(said, Not(HasSubstr(TestCamera::kPassword)));
  }
}

TEST_F(SlowVideoTest, ADevicePushesForItsFirstViewerAndStopsAfterItsLast) {
  Start();
  Device device(*host, "cam_7");
  const Pass pass = Issue("cam_7");
  EXPECT_NE(ChildProcess(PushCommand(a.RtspUrl("cam_7/1.sdp"))).Wait().value_or(0), 0)
      << "nobody asked for it";

  std::optional<ChildProcess> pusher;
  std::optional<Viewer> viewer(pass.rtsp);
  Obey(device, pusher);
  ASSERT_TRUE(viewer->Sees()) << viewer->Errors() << pusher->Errors();
  EXPECT_TRUE(GstreamerSees(pass.rtsp));
  EXPECT_TRUE(FfmpegSees(pass.hls));
  EXPECT_TRUE(viewer->Sees());
  viewer.reset();
  Json command;
  do {  // a slow start is asked for again
    command = Opened(device.Next());
  } while (command["Header"]["MessageType"] == "MSG_SD_PUSH_STREAM_REQ");
  EXPECT_EQ(command["Header"]["MessageType"], "MSG_SD_STREAM_STOP_REQ");
  device.Ack(command);
  pusher.reset();
  EXPECT_EVENTUALLY(RouteOf("cam_7")["is_on"] == false);
}

TEST_F(SlowVideoTest, StreamsSpreadAndADrainedNodeGetsNoNewOnes) {
  Start();
  Viewer first(Issue("gate").rtsp);
  Viewer second(Issue("yard").rtsp);
  ASSERT_TRUE(first.Sees() && second.Sees());
  EXPECT_THAT(a.Streams(), SizeIs(1));
  EXPECT_THAT(b.Streams(), SizeIs(1));
  host->Must("DrainMediaNode", R"({"node": "a", "draining": true})");
  EXPECT_THAT(Request(Issue("hall").rtsp).location, testing::StartsWith(b.RtspUrl("pull-hall-1?token=")));
  EXPECT_TRUE(first.Sees() && second.Sees());
}

TEST_F(SlowVideoTest, AfterANodeIsKilledTheSameUrlsPlayFromTheOther) {
  Start();
  host->Must("DrainMediaNode", R"({"node": "b", "draining": true})");
  Device device(*host, "cam");
  std::optional<ChildProcess> pusher;
  const Pass pulled = Issue("gate");
  const Pass pushed = Issue("cam");
  Viewer before(pushed.rtsp);
  Obey(device, pusher);
  Viewer beside(pulled.rtsp);
  ASSERT_TRUE(before.Sees() && beside.Sees());
  host->Must("DrainMediaNode", R"({"node": "b", "draining": false})");
  Device reconnected(*host, "cam");  // with no command left over

  a.process->Signal(SIGKILL);
  a.process->Wait();
  const TimePoint killed = Now();
  Viewer after(pulled.rtsp);
  ASSERT_EVENTUALLY(after.Frames() > 0 || !after.IsWatching());
  std::cout << "video again after " << std::chrono::ceil<Milliseconds>(Now() - killed).count() << " ms\n";
  EXPECT_TRUE(after.Sees()) << after.Errors();
  Viewer again(pushed.rtsp);
  Obey(reconnected, pusher);
  EXPECT_TRUE(again.Sees()) << again.Errors();
  EXPECT_THAT(b.Streams(), SizeIs(2));
  EXPECT_EQ(Nodes(), 1U);
}

TEST_F(SlowVideoTest, AfterAQuickRestartOnlyWhatCameBackIsLive) {
  Start();
  host->Must("DrainMediaNode", R"({"node": "b", "draining": true})");
  Viewer first(Issue("gate").rtsp);
  Viewer second(Issue("yard").rtsp);
  ASSERT_TRUE(first.Sees() && second.Sees());
  EXPECT_EVENTUALLY(RouteOf("gate")["is_on"] == true && RouteOf("yard")["is_on"] == true);
  a.process.reset();
  a.Start(*host);
  Viewer back(a.RtspUrl("pull-gate-1?token=" + Issue("gate").token));
  ASSERT_TRUE(back.Sees()) << back.Errors();
  EXPECT_EVENTUALLY(RouteOf("gate")["is_on"] == true && RouteOf("gate")["node"] == "a");
  EXPECT_EVENTUALLY(redis.Run({"EXISTS", "Live:yard/1"}).integer == 0);
}

TEST_F(SlowVideoTest, ABadTokenFailsAtTheRedirectAndAtTheNode) {
  Start();
  const Pass good = Issue("gate");
  const std::string revoked = Issue("gate", "eve").token;
  host->Must("RevokeViewer", R"({"viewer": "eve"})");
  const std::string expired = Issue("gate", "ann", 1).token;
  Viewer viewer(good.rtsp);
  ASSERT_TRUE(viewer.Sees());
  const auto without = [](const std::string& url) { return url.substr(0, url.find('=') + 1); };
  const std::string atNode = without(Request(good.rtsp).location);
  const std::string hlsAtNode = without(Request(good.hls).location);
  EXPECT_EQ(Request(atNode + good.token).status, 200);
  for (const std::string& token : {std::string(), expired, revoked, Issue("yard").token, good.token + "x"}) {
    EXPECT_EQ(Request(without(good.rtsp) + token).status, token == revoked ? 403 : 401);
    EXPECT_EQ(Request(without(good.hls) + token).status, token == revoked ? 403 : 401);
    EXPECT_EQ(Request(atNode + token).status, 401);
    EXPECT_EQ(Request(hlsAtNode + token).status, 401);
  }
}

TEST_F(SlowVideoTest, RevokingAndClosingTimeEndVideoButExpiryDoesNot) {
  Start();
  Viewer eve(Issue("gate", "eve").rtsp);
  Viewer eveOverHls(Issue("gate", "eve").hls);
  ASSERT_TRUE(eve.Sees() && eveOverHls.Sees());
  const Pass brief = Issue("gate", "ann", 10'000);
  Viewer ann(brief.rtsp);
  ASSERT_TRUE(ann.Sees());
  host->Must("RevokeViewer", R"({"viewer": "eve"})");
  EXPECT_EVENTUALLY(!eve.IsWatching() && !eveOverHls.IsWatching());
  EXPECT_EVENTUALLY(Request(brief.rtsp).status == 401);
  EXPECT_THROUGHOUT(1s, ann.IsWatching());
  EXPECT_TRUE(ann.Sees());

  sites = "sites: [{name: north, time_zone: UTC, hours: []}]";
  host->Configure(Options(rtspPort));
  ASSERT_THAT(host->Reload(), HasSubstr("reloaded"));
  EXPECT_EVENTUALLY(!ann.IsWatching());
  EXPECT_THAT(Request(Issue("gate").rtsp).body, HasSubstr("closed"));
}

TEST_F(SlowVideoTest, ACapOfOneLetsEachPlayerInAloneAndTheNextWhenItHasLeft) {
  cap = 1;
  Start();
  const Pass pass = Issue("gate");
  const auto streams = [&] {
    return host->Must("CheckToken",
                      Json{{"token", pass.token}, {"serial", "gate"}, {"channel", 1}}.dump())["streams"];
  };
  EXPECT_TRUE(GstreamerSees(pass.rtsp));
  EXPECT_EVENTUALLY(streams() == 0);
  std::optional<Viewer> viewer(pass.rtsp);
  ASSERT_TRUE(viewer->Sees());
  EXPECT_THAT(Request(pass.rtsp).body, HasSubstr("too_many_streams"));
  EXPECT_EQ(Request(Request(pass.hls).location).status, 401);
  EXPECT_TRUE(viewer->Sees());
  viewer.reset();
  EXPECT_EVENTUALLY(streams() == 0);
  viewer.emplace(pass.hls);
  for (int round = 0; round < 4; ++round) EXPECT_TRUE(viewer->Sees()) << viewer->Errors();
  EXPECT_EQ(streams(), 1);
  EXPECT_EQ(Request(NodeOf("gate").RtspUrl("pull-gate-1?token=" + pass.token)).status, 401);
}

TEST_F(SlowVideoTest, VideoOutlivesRedisAndTheStubAndARevocationOutlivesBoth) {
  module = "node_ttl: 1s";
  Start();
  const Pass pass = Issue("gate");
  const Pass revoked = Issue("gate", "eve");
  host->Must("RevokeViewer", R"({"viewer": "eve"})");
  Viewer viewer(pass.rtsp);
  std::optional<Viewer> overHls;
  ASSERT_TRUE(viewer.Sees());
  const std::string node = NodeOf("gate").name;
  ASSERT_TRUE(overHls.emplace(pass.hls).Sees());

  redis.Kill();
  EXPECT_THROUGHOUT(10s, viewer.IsWatching() && overHls->IsWatching());
  EXPECT_EQ(host->Http("GET /healthz").Status(), 200);
  EXPECT_EQ(host->Http("GET /readyz").Status(), 503);
  EXPECT_EQ(Request(Issue("yard").rtsp).status, 503);
  redis.Start();
  EXPECT_TRUE(viewer.Sees() && overHls->Sees());
  EXPECT_EVENTUALLY(redis.Run({"HGET", "Live:gate/1", "EasyDarwin"}).text == node);
  EXPECT_EVENTUALLY(Request(pass.rtsp).status == 302);
  EXPECT_EQ(Request(revoked.rtsp).status, 403);

  host->Stop(SIGKILL);
  redis.Restart();
  EXPECT_TRUE(viewer.Sees());
  host->Start();
  EXPECT_EQ(Request(revoked.rtsp).status, 403);
  EXPECT_EVENTUALLY(redis.Run({"HGET", "Live:gate/1", "EasyDarwin"}).text == node);
  EXPECT_TRUE(viewer.Sees());
  EXPECT_EQ(camera->Connections(), 1U);
  host->Must("RevokeViewer", R"({"viewer": "ann"})");
  EXPECT_EVENTUALLY(!viewer.IsWatching());
}

TEST_F(SlowVideoTest, ASecondServerRedirectsAndHoldsTheDeviceWhileTheFirstAnswersTheNodes) {
  cap = 1;
  Start();
  const uint16_t secondPort = FreePort();
  const Host second(Options(secondPort));
  Device device(second, "cam");
  std::optional<ChildProcess> pusher;
  Viewer viewer(fmt::format("rtsp://{}/cam/1?token={}", Loopback(secondPort), Issue("cam").token));
  Obey(device, pusher);
  ASSERT_TRUE(viewer.Sees()) << viewer.Errors();
  EXPECT_THROUGHOUT(2s, viewer.IsWatching());
  EXPECT_THAT(second.Must("ListViews")["views"], SizeIs(1));
  second.Must("RevokeViewer", R"({"viewer": "ann"})");
  EXPECT_EVENTUALLY(!viewer.IsWatching());
}

TEST_F(SlowVideoTest, APublisherIsNotReplacedAndIsKickedAfterAStopOrItsDevicesEnd) {
  video = "start_timeout: 8s";
  Start();
  host->Must("DrainMediaNode", R"({"node": "b", "draining": true})");
  Reload("linger: 3s", "linger: 1h");
  std::optional<Device> device(std::in_place, *host, "cam");
  std::optional<ChildProcess> pusher;
  const auto push = [&] {
    ASSERT_EVENTUALLY(a.Streams().empty() && RouteOf("cam")["is_on"] == false);
    const Wire start = BeginRest(*host, "startdevicestream?device=cam&channel=1");
    Obey(*device, pusher);
    ASSERT_EVENTUALLY(RouteOf("cam")["is_on"] == true);
  };
  push();
  EXPECT_NE(ChildProcess(PushCommand(a.RtspUrl("cam/1.sdp"))).Wait().value_or(0), 0);
  EXPECT_TRUE(pusher->IsRunning());

  pusher->Signal(SIGSTOP);  // its connection stays open, as after a power cut
  device.emplace(*host, "cam");
  push();
  const Wire stop = BeginRest(*host, "stopdevicestream?device=cam&channel=1");
  device->Ack(device->Expect("MSG_SD_STREAM_STOP_REQ"));
  EXPECT_EVENTUALLY(!pusher->IsRunning());

  push();
  EXPECT_THROUGHOUT(1s, pusher->IsRunning());
  device.reset();
  EXPECT_EVENTUALLY(!pusher->IsRunning());
}

TEST_F(SlowVideoTest, AReloadEndsWhatAChangedSourceARemovedCameraOrARemovedNodeShowed) {
  Start();
  host->Must("DrainMediaNode", R"({"node": "b", "draining": true})");
  const Pass pass = Issue("gate");
  Viewer bystander(Issue("yard").rtsp);
  std::optional<Viewer> viewer(pass.rtsp);
  ASSERT_TRUE(viewer->Sees() && bystander.Sees());
  const TestCamera moved;
  Reload(camera->Source(), moved.Source());
  EXPECT_EVENTUALLY(!viewer->IsWatching());
  ASSERT_EVENTUALLY(viewer.emplace(pass.rtsp).Sees());
  EXPECT_EQ(moved.Connections(), 1U);

  Reload("serial: 'gate'", "serial: 'other'");
  EXPECT_EVENTUALLY(!viewer->IsWatching() && moved.Connections() == 0);
  EXPECT_EQ(Request(a.RtspUrl("pull-gate-1?token=" + pass.token)).status, 401);
  EXPECT_TRUE(bystander.Sees());

  Reload(a.Yaml() + ", ", "");
  EXPECT_EVENTUALLY(!bystander.IsWatching());
}

TEST_F(SlowVideoTest, OnlyASessionThatHasPlayedOutlastsItsTokenAndNoneARevocation) {
  Start();
  Viewer first(Issue("gate").rtsp);
  ASSERT_TRUE(first.Sees());
  const std::string brief = Request(Issue("gate", "eve", 6000).rtsp).location;
  Session waiting(brief);
  Session paused(brief);
  ASSERT_TRUE(paused.Ask("PLAY"));
  EXPECT_EVENTUALLY(!waiting.Ask("OPTIONS"));
  ASSERT_TRUE(paused.Ask("PAUSE"));
  EXPECT_THROUGHOUT(1s, paused.Ask("OPTIONS"));
  host->Must("RevokeViewer", R"({"viewer": "eve"})");
  EXPECT_EVENTUALLY(!paused.Ask("OPTIONS"));
}

TEST_F(SlowVideoTest, AnotherNodeNeitherMarksACameraOfflineNorLearnsItsSourceWithoutRedis) {
  video = "start_timeout: 6s";
  Start();
  host->Must("DrainMediaNode", R"({"node": "b", "draining": true})");
  ASSERT_EQ(AskForSource(a).location, camera->Source());  // a pull that never starts
  host->Must("UpdateStreamInfo", R"({"serial": "gate", "channel": 1, "node": "b", "live": true})");
  const Pass pass = Issue("gate");
  Viewer viewer(b.RtspUrl("pull-gate-1?token=" + pass.token));
  ASSERT_TRUE(viewer.Sees()) << viewer.Errors();
  EXPECT_THROUGHOUT(7s, Request(pass.rtsp).status == 302);

  redis.Kill();
  EXPECT_THAT(AskForSource(a).location, testing::StartsWith(b.RtspUrl("pull-gate-1?relay=")));
  EXPECT_EQ(AskForSource(b).location, camera->Source());
}

TEST_F(SlowVideoTest, ACameraThatDidNotStartIsRefusedAtOnceAfterwards) {
  video = "start_timeout: 1s";
  Start();
  EXPECT_FALSE(FfmpegSees(Issue("broken").rtsp));
  EXPECT_EVENTUALLY(Request(Issue("broken").rtsp).status == 404);
  const Device silent(*host, "idle");
  EXPECT_EQ(Request(Issue("idle").hls).status, 504);
}

}  // namespace
}  // namespace easy::test
