#include "tests/integration/RoleTest.h"
#include "tests/support/Asking.h"
#include "tests/support/Mint.h"
#include "tests/support/Viewing.h"

namespace easy::test {
namespace {

std::string Claims(int64_t secondsLeft, const std::string& more = "") {
  return R"({"sub":"ann","serial":"gate","channel":1,"exp":)" +
         std::to_string(WallMicroseconds() / 1'000'000 + secondsLeft) + more + "}";
}

const std::string kCapOfOne = "viewing: {max_streams: 1, token_key: " + kTokenKey + "}\n";

class ViewingRolesTest : public RoleTest {};

INSTANTIATE_TEST_SUITE_P(Quick, ViewingRolesTest, testing::Values("single"), ViewingRolesTest::Name);
INSTANTIATE_TEST_SUITE_P(Slow, ViewingRolesTest, testing::Values("sentinel", "cluster"),
                         ViewingRolesTest::Name);

TEST_P(ViewingRolesTest, EveryNodeWithTheKeyTakesATokenForItsCameraAlone) {
  LoadedModule& first = Start(kSharedKey);
  LoadedModule& second = Start(kSharedKey);
  const Answer<Pass> pass = IssueToken(first, "ann \"ä\"", "front gate?");
  ASSERT_OK(pass);
  EXPECT_EQ(pass->rtspUrl, "/front%20gate%3F/1?token=" + pass->token);
  const Verdict verdict = CheckToken(second, pass->token, "front gate?");
  EXPECT_TRUE(verdict.allowed);
  EXPECT_EQ(verdict.viewer, "ann \"ä\"");
  EXPECT_EQ(CheckToken(second, pass->token, "yard").reason, "other_camera");

  const std::string brief = IssueToken(first, "ann", "gate", 50)->token;
  EXPECT_EVENTUALLY(CheckToken(second, brief, "gate").reason == "expired");
  EXPECT_TRUE(CheckToken(second, brief, "gate", "running", true).allowed);
  EXPECT_EQ(IssueToken(first, "ann", "gate", 86'400'001), QTSS_BadArgument);
}

TEST_P(ViewingRolesTest, ANodeWhoseKeyDiffersIssuesNothingUntilTheOtherLeaves) {
  LoadedModule& first = Start(kSharedKey);
  LoadedModule& second = Start();
  EXPECT_EVENTUALLY(!IssueToken(second, "ann", "gate").Ok());
  EXPECT_THAT(IssueToken(second, "ann", "gate").message, HasSubstr("viewing.token_key"));
  EXPECT_OK(first.Shutdown());
  EXPECT_EVENTUALLY(IssueToken(second, "ann", "gate").Ok());
}

TEST_P(ViewingRolesTest, ARevokedViewerStaysOutOnEveryNodeAfterRedisForgets) {
  LoadedModule& first = Start(kSharedKey);
  LoadedModule& second = Start(kSharedKey);
  const std::string token = IssueToken(first, "ann", "gate")->token;
  EXPECT_OK(RevokeViewer(first, "ann"));
  EXPECT_EQ(CheckToken(first, token, "gate").reason, "revoked");
  EXPECT_EVENTUALLY(CheckToken(second, token, "gate").reason == "revoked");
  EXPECT_EQ(IssueToken(second, "ann", "gate"), QTSS_BadArgument);

  Redis().RunOnMasters({"FLUSHALL"});
  EXPECT_EVENTUALLY(Exists("Easy:Revoked"));
  LoadedModule& newcomer = Load(Redis().Yaml(kLongTimeout) + kSharedKey);
  EXPECT_EQ(CheckToken(newcomer, token, "gate").reason, "revoked");
  EXPECT_OK(RevokeViewer(second, "ann", true));
  EXPECT_EVENTUALLY(CheckToken(first, token, "gate").allowed);
}

TEST_P(ViewingRolesTest, OnePlaybackCountsOnceAndTheCapHoldsAcrossNodes) {
  LoadedModule& first = Start(kCapOfOne);
  LoadedModule& second = Start(kCapOfOne);
  const std::string token = IssueToken(first, "ann", "gate")->token;
  for (int call = 0; call < 30; ++call) {
    const Verdict verdict = CheckToken(first, token, "gate", "phone");
    EXPECT_TRUE(verdict.allowed);
    EXPECT_EQ(verdict.streams, 1);
  }
  EXPECT_EQ(CheckToken(first, token, "gate", "tablet").reason, "too_many_streams");
  EXPECT_TRUE(CheckToken(first, IssueToken(first, "bob", "gate")->token, "gate", "tablet").allowed);
  ASSERT_EVENTUALLY(Exists("Watching:ann"));
  EXPECT_EVENTUALLY(CheckToken(second, token, "gate", "tablet").reason == "too_many_streams");
  EXPECT_OK(EndView(first, "ann", "phone"));
  EXPECT_EVENTUALLY(CheckToken(second, token, "gate", "tablet").allowed);
}

TEST_P(ViewingRolesTest, TheRecordKeepsTheLatestPlaybacksOnceEach) {
  const std::string settings = "viewing: {recorded_views: 3, token_key: " + kTokenKey + "}\n";
  LoadedModule& first = Start(settings);
  LoadedModule& second = Start(settings);
  for (const std::string viewer : {"ann", "bob", "cy", "dee"}) {
    const std::string token = IssueToken(first, viewer, "gate")->token;
    for (LoadedModule* node : {&first, &first, &second}) CheckToken(*node, token, "gate", "phone");
    ASSERT_EVENTUALLY(ListViews(first, viewer).views.size() == 1);
  }
  const ViewPage page = ListViews(second, "", "", 2);
  EXPECT_THAT(page.views, ElementsAre("dee gate/1", "cy gate/1"));
  const ViewPage last = ListViews(second, "", page.nextCursor);
  EXPECT_THAT(last.views, ElementsAre("bob gate/1"));
  EXPECT_EQ(last.nextCursor, "");
}

TEST_P(ViewingRolesTest, APushIsAllowedOnlyFromItsDeviceToItsNode) {
  LoadedModule& holder = Start();
  LoadedModule& other = Start();
  EXPECT_EQ(Push(other, Easy_CheckPush_Role, "192.0.2.7"), QTSS_ValueNotFound);
  EXPECT_OK(Push(holder, Easy_AllowPush_Role, "192.0.2.7"));
  for (LoadedModule* node : {&holder, &other}) {
    EXPECT_OK(Push(*node, Easy_CheckPush_Role, "192.0.2.7"));
    EXPECT_EQ(Push(*node, Easy_CheckPush_Role, "192.0.2.8"), QTSS_ValueNotFound);
    EXPECT_EQ(Push(*node, Easy_CheckPush_Role, "192.0.2.7", 9554), QTSS_ValueNotFound);
  }
  EXPECT_OK(Push(holder, Easy_AllowPush_Role, ""));
  EXPECT_EQ(Push(other, Easy_CheckPush_Role, "192.0.2.7"), QTSS_ValueNotFound);
  EXPECT_EQ(Push(other, Easy_CheckPush_Role, ""), Easy_Superseded);
  EXPECT_OK(Push(other, Easy_AllowPush_Role, "192.0.2.7"));
  EXPECT_EVENTUALLY(Push(holder, Easy_CheckPush_Role, "") == QTSS_ValueNotFound);
}

TEST_P(ViewingRolesTest, ACameraGoesOnlyToALiveNodeOfTheKindAskedFor) {
  LoadedModule& module = Start("cameras: [{serial: gate, source: 'rtsp://192.0.2.7/main'}]");
  const auto open = [&](const char* serial) {
    const Easy_OpenCamera_Params params{sizeof params, Text(serial), 1, Text("mediamtx")};
    return Ask<Easy_OpenCamera_Result>(module, Easy_OpenCamera_Role, params,
                                       [](const auto& opened) { return Copy(opened.node); });
  };
  Report(module, {{"old", 0}});
  EXPECT_EQ(module.GetAssociatedDarwin("gate")->node, "old");
  EXPECT_EQ(open("gate"), Easy_NoMediaNode);
  EXPECT_OK(module.SetMediaNode({.node = "a", .load = 5, .kind = "mediamtx"}));
  EXPECT_OK(module.SetMediaNode({.node = "b", .load = 9, .kind = "mediamtx"}));
  EXPECT_EQ(open("gate").value, "a");
  EXPECT_EQ(open("unknown"), QTSS_ValueNotFound);

  const Easy_DelMediaNode_Params dead{sizeof dead, Text("a")};
  EXPECT_OK(module.Call(Easy_RedisDelMediaNode_Role, &dead));
  EXPECT_EQ(open("gate").value, "b");
  EXPECT_OK(module.SetMediaNode({.node = "a", .kind = "mediamtx"}));
  EXPECT_THAT(module.ListMediaNodes().value, SizeIs(3));

  const Easy_CameraStart_Params failed{sizeof failed, Text("gate"), 1, false, 8000};
  EXPECT_OK(module.Call(Easy_ReportCameraStart_Role, &failed));
  EXPECT_THAT(open("gate").message, HasSubstr("offline"));
}

class TokenTest : public ModuleTest {};

TEST_F(TokenTest, JudgesWhatAnAppHasMinted) {
  LoadedModule& module = Start(kSharedKey);
  const auto reason = [&](const std::string& token) { return CheckToken(module, token, "gate").reason; };
  EXPECT_TRUE(CheckToken(module, Mint(Claims(600)), "gate").allowed);
  EXPECT_TRUE(CheckToken(module, Mint(Claims(600, ".25")), "gate").allowed);
  EXPECT_EQ(reason(""), "missing");
  EXPECT_EQ(reason(Mint(Claims(-1))), "expired");
  EXPECT_EQ(reason(Mint(Claims(90'000))), "lives_too_long");
  EXPECT_EQ(reason(Mint(Claims(600, R"(,"nbf":1e13)"))), "not_yet_valid");
  const std::string good = Mint(Claims(600));
  for (const std::string& token :
       {Mint(Claims(600), "another key"), Mint(Claims(600), kTokenKey, "none"),
        Mint(Claims(600), kTokenKey, "RS256"), Mint(R"({"sub":"ann","serial":"gate","channel":1})"),
        Mint(R"({"sub":7,"channel":"1","exp":[]})"), Mint(R"({"sub":"ann","channel":1,"exp":1})"), Mint("[]"),
        good.substr(0, good.rfind('.') + 1), good.substr(0, good.size() - 1), good + std::string(1, '\0'),
        std::string(".."), std::string("e30.e30.e30"), std::string("x")}) {
    EXPECT_EQ(reason(token), "invalid") << token;
  }
}

TEST_F(TokenTest, TheKeyAndRevocationsOutliveARestartWithRedisAway) {
  const TempDir state;
  const std::string yaml = Redis().Yaml();
  LoadedModule& before = StartWith(yaml, {.stateDir = state.Path()});
  const std::string ann = IssueToken(before, "ann", "gate")->token;
  const std::string bob = IssueToken(before, "bob", "gate")->token;
  Server().Kill();
  EXPECT_EQ(RevokeViewer(before, "ann"), Easy_OutcomeUnknown);
  EXPECT_OK(before.Shutdown());

  LoadedModule& after = Load(yaml, {.stateDir = state.Path()});
  EXPECT_EQ(CheckToken(after, ann, "gate").reason, "revoked");
  EXPECT_TRUE(CheckToken(after, bob, "gate", "phone").allowed);
  Server().Start();
  EXPECT_EVENTUALLY(Exists("Easy:Revoked") && !ListViews(after).views.empty());
}

TEST_F(TokenTest, ListsASitesCamerasByPageAndFollowsAReload) {
  const std::string cameras =
      "cameras: [{serial: b, site: north}, {serial: a, channel: 2, site: north}, {serial: a, site: north}, "
      "{serial: c, site: south}]\n";
  LoadedModule& module = Start(cameras);
  const auto list = [&](const std::string& cursor) {
    const Easy_ListCameras_Params params{sizeof params, Text("north"), Text(cursor), 2};
    const auto take = [](const Easy_ListCameras_Result& page) {
      Words words = CopyEach<Easy_Camera>(page.cameras, [](const Easy_Camera& camera) {
        return Copy(camera.serial) + std::to_string(camera.channel) + (camera.open ? "" : " shut");
      });
      words.push_back(Copy(page.next_cursor));
      return words;
    };
    return Ask<Easy_ListCameras_Result>(module, Easy_ListCameras_Role, params, take).value;
  };
  EXPECT_THAT(list(""), ElementsAre("a1", "a2", "b/1"));
  EXPECT_THAT(list("b/1"), ElementsAre("b1", ""));
  const std::string token = IssueToken(module, "ann", "b")->token;
  EXPECT_TRUE(CheckToken(module, token, "b").allowed);
  EXPECT_OK(module.RereadPrefs(Redis().Yaml(kLongTimeout) + cameras +
                               "sites: [{name: north, time_zone: UTC, hours: []}, {name: south}]"));
  EXPECT_THAT(list("b/1"), ElementsAre("b1 shut", ""));
  EXPECT_EQ(CheckToken(module, token, "b", "running", true).reason, "closed");
}

}  // namespace
}  // namespace easy::test
