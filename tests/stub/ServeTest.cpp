#include <fmt/core.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "tests/stub/Host.h"
#include "tests/support/RedisServer.h"

namespace easy::test {
namespace {

namespace fs = std::filesystem;

pid_t ChildOf(const Host& host) {
  pid_t child = 0;
  const pid_t parent = host.process->Pid();
  for (const fs::directory_entry& process : fs::directory_iterator("/proc")) {
    std::ifstream status(process.path() / "status");
    for (std::string line; std::getline(status, line);) {
      if (line == fmt::format("PPid:\t{}", parent)) child = std::stoi(process.path().filename());
    }
  }
  if (child == 0) throw std::runtime_error("the server has no child");
  return child;
}

// A zombie, which waits only for init, has no folder.
bool IsAlive(pid_t process) {
  std::error_code none;
  return fs::exists(fmt::format("/proc/{}/cwd", process), none);
}

TEST(ServeTest, GeneratesOnePrivateTokenAndNeverLogsIt) {
  Host host({.token = ""});
  std::string token = host.folder.Read("state/api_token");
  ASSERT_GE(token.size(), 32U);
  token.pop_back();
  EXPECT_EQ(fs::status(host.folder.Path("state/api_token")).permissions(), fs::perms(0600));
  EXPECT_EQ(fs::status(host.folder.Path("state")).permissions(), fs::perms(0700));
  EXPECT_EQ(host.Stop(SIGINT), 0);
  host.Start();
  EXPECT_EQ(host.Http("GET /v1/ListDevices", "", "Authorization: Bearer " + token + "\r\n").Status(), 200);
  EXPECT_THAT(host.process->Errors(), Not(HasSubstr(token)));
}

TEST(ServeTest, ThePrivateRedisNeverOutlivesTheServer) {
  Host host({.module = "node_ttl: 5m"});
  for (const int signal : {SIGTERM, SIGINT, SIGKILL}) {
    host.AddMediaNode(std::to_string(signal));
    const pid_t redis = ChildOf(host);
    ASSERT_TRUE(IsAlive(redis));
    EXPECT_EQ(host.Stop(signal), signal == SIGKILL ? 128 + SIGKILL : 0);
    EXPECT_TRUE(Eventually([&] { return !IsAlive(redis); }));
    host.Start();
  }
  EXPECT_EQ(host.Must("ListMediaNodes")["nodes"].size(), 3U) << "its data survives each kind of stop";
}

TEST(ServeTest, ThePrivateRedisIsStartedAgainWhenItDies) {
  const Host host;
  host.Must("SetDevice", R"({"serial":"c"})");
  const pid_t first = ChildOf(host);
  kill(first, SIGKILL);
  ASSERT_TRUE(Eventually([&] { return host.process->Errors().find("started again") != std::string::npos; }));
  EXPECT_TRUE(Eventually([&] { return host.Call("ListDevices").Parsed()["devices"].size() == 1; }));
  EXPECT_NE(ChildOf(host), first);
}

TEST(ServeTest, TheStateFolderMayHaveAnyName) {
  for (const std::string& folder :
       {std::string(200, 'x') + "/" + std::string(200, 'y'), std::string("状态 a?b#c%20")}) {
    const Host host({.top = fmt::format("state_dir: '{}'\n", folder)});
    host.Must("SetDevice", R"({"serial":"c"})");
    EXPECT_TRUE(fs::is_socket(host.folder.Path(folder + "/redis/redis.sock")));
  }
}

TEST(ServeTest, SaysWhyItCannotStart) {
  Host host;
  const auto failure = [](const std::string& file, const ProcessOptions& options = {}) {
    const Ended ended = RunStub({"serve", "-c", file}, options);
    return fmt::format("{}: {}", ended.status, ended.errors);
  };
  EXPECT_THAT(failure(host.file), HasSubstr("1: another server is using"));
  const std::string twin =
      host.folder.Write("twin.yaml", host.folder.Read("stub.yaml") + "state_dir: twin\n");
  EXPECT_THAT(failure(twin), HasSubstr("Address already in use; change api.listen"));
  host.Stop(SIGTERM);
  EXPECT_THAT(failure(twin, {.environment = {"PATH=" + host.folder.Path()}}),
              HasSubstr("redis-server is not on the PATH"));
  fs::create_directories(host.folder.Path("twin/redis/redis.sock/taken"));
  EXPECT_THAT(failure(twin), HasSubstr("1: the private Redis did not start"));
}

TEST(ServeTest, KeepsItsNodeAliveAndRemovesItOnACleanStop) {
  RedisServer redis;
  Host host({.module = fmt::format("redis: {{url: '{}', timeout: 20s}}, node_ttl: 3s", redis.Url())});
  host.Must("SetDevice", R"({"serial":"c"})");
  const std::string node = "EasyCMS:" + host.Must("GetStatus")["node"].get<std::string>();
  EXPECT_TRUE(Always([&] { return redis.Run({"EXISTS", node}).integer == 1; }, 4s));
  host.AddMediaNode("a");
  host.Must("UpdateStreamInfo", R"({"serial":"c","channel":1,"node":"a","live":true})");
  EXPECT_EQ(host.Stop(SIGTERM), 0);
  EXPECT_EQ(redis.Run({"EXISTS", node, "Device:c"}).integer, 0);
  EXPECT_EQ(redis.Run({"EXISTS", "EasyDarwin:a", "Live:c/1"}).integer, 2);
}

TEST(ServeTest, AStopAnswersTheCallsThatAreWaiting) {
  RedisServer redis;
  Host host({.module = fmt::format("redis: {{url: '{}', timeout: 5s}}", redis.Url())});
  redis.Freeze();
  Wire waiting(host.apiPort);
  waiting.Send(HttpRequest("POST /v1/SetDevice", kBearer, R"({"serial":"c"})"));
  ASSERT_EQ(host.Http("GET /healthz").Status(), 200);
  EXPECT_EQ(host.Stop(SIGTERM), 0);
  EXPECT_THAT(waiting.Next().Status(), testing::AnyOf(503, 504));
}

TEST(ServeTest, AReloadAppliesWhatItCanAndNamesTheRest) {
  RedisServer redis;
  const std::string named = fmt::format("redis: {{timeout: 20s, url: '{}'", redis.Url());
  Host host({.module = named + "}"});
  host.Configure({.module = named + ", key_prefix: p}, device_ttl: 2h",
                  .top = "advertise: 192.0.2.1\nstate_dir: elsewhere\n",
                  .token = "new"});
  const std::string said = host.Reload();
  EXPECT_THAT(said, testing::ContainsRegex("need a restart: advertise, .*key_prefix"));
  EXPECT_THAT(said, testing::ContainsRegex("need a restart: .*state_dir"));
  EXPECT_THAT(said, Not(HasSubstr("device_ttl")));
  EXPECT_EQ(host.Call("ListDevices").Status(), 401);
  EXPECT_EQ(host.Http("POST /v1/SetDevice", R"({"serial":"c"})", "Authorization: Bearer new\r\n").Status(),
            200);
  EXPECT_GT(redis.Run({"TTL", "Device:c"}).integer, 3600);
}

TEST(ServeTest, ABadFileLeavesEverySettingAsItWas) {
  Host host;
  host.Configure({.module = "device_ttl: soon", .token = "new"});
  EXPECT_THAT(host.Reload(), testing::ContainsRegex("old settings stay: .*stub.yaml:[0-9]: .*device_ttl"));
  host.Configure({.top = "log_level: loud\n", .token = "new"});
  EXPECT_THAT(host.Reload(), HasSubstr("log_level must be"));
  fs::remove(host.file);
  EXPECT_THAT(host.Reload(), HasSubstr("cannot read"));
  EXPECT_EQ(host.Call("ListDevices").Status(), 200);
}

}  // namespace
}  // namespace easy::test
