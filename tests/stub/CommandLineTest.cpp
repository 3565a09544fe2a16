#include <csignal>
#include <filesystem>

#include "module/core/Settings.h"
#include "streaming_stub/host/Settings.h"
#include "tests/stub/Host.h"
#include "tests/support/Paths.h"

namespace easy::test {
namespace {

namespace fs = std::filesystem;

// The host's values and the module's.
ConfigValues ValuesOf(const std::string& yaml) {
  const Result<stub::Settings> host = stub::Settings::Parse(yaml, "stub.yaml");
  const Result<Settings> module = Settings::Parse(yaml, "stub.yaml", 1, stub::kModuleSection);
  if (!host.Ok() || !module.Ok())
    throw std::runtime_error(host.GetStatus().Message() + module.GetStatus().Message());
  ConfigValues values = host->values;
  values.insert(module->values.begin(), module->values.end());
  return values;
}

TEST(CommandLineTest, TheShippedFileShowsEveryKeyAtItsDefault) {
  const std::string shipped = *ReadFile(SourcePath("conf/streaming_stub.yaml"), 1 << 20);
  const std::string manual = *ReadFile(SourcePath("docs/configuration.md"), 1 << 20);
  const ConfigValues defaults = ValuesOf("");
  ASSERT_GT(defaults.size(), 25U);
  EXPECT_EQ(ValuesOf(shipped), defaults);
  for (const auto& [key, value] : defaults) {
    const std::string name = key.substr(key.rfind('.') + 1);
    EXPECT_THAT(shipped, testing::ContainsRegex("\n *(# )?" + name + ":")) << key;
    EXPECT_THAT(manual, HasSubstr(name + "`")) << key;
  }
}

TEST(CommandLineTest, EveryShippedFilePassesTheCheck) {
  int files = 0;
  for (const char* folder : {"conf", "conf/examples"}) {
    for (const fs::directory_entry& file : fs::directory_iterator(SourcePath(folder))) {
      if (file.path().extension() != ".yaml") continue;
      const Ended check = RunStub({"check", "-c", file.path()},
                                  {.environment = {"API_TOKEN=a", "REDIS_PASSWORD=b", "FLEET_SECRET=c",
                                                   "TOKEN_KEY=" + std::string(32, 'd')}});
      EXPECT_EQ(check.status, 0) << check.errors;
      ++files;
    }
  }
  EXPECT_GT(files, 1);
}

TEST(CommandLineTest, TheRoleReferenceIsUpToDate) {
  const std::string printed = RunStub({"roles"}).output;
  EXPECT_THAT(printed, HasSubstr("| **`serial`** | name up to 128 | The device's serial |"));
  EXPECT_TRUE(*ReadFile(SourcePath("docs/roles.md"), 1 << 20) == printed)
      << "docs/roles.md is stale; renew it with: cmake --build build/release --target role_reference";
}

TEST(CommandLineTest, CheckNamesTheFileLineKeyAndRemedy) {
  const TempDir folder;
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"api:\n  lisen: a:1\n", "a.yaml:2: api.lisen is not a known key; did you mean listen?"},
      {"api:\n  token: ''\n", "a.yaml:2: api.token is empty"},
      {"api:\n  listen: 0.0.0.0:1\n", "advertise is needed with a wildcard listener"},
      {"api:\n  listen: 127.0.0.1:10000\n", "a.yaml:2: api.listen has the port of device_link.listen"},
      {"advertise: a\nrtsp: {listen: '[::]:10080'}", "a.yaml:2: rtsp.listen has the port of api.listen"},
      {"advertise: 0.0.0.0\n", "a.yaml:1: advertise must be one address"},
      {"advertise: host:80\n", "a.yaml:1: advertise must be one address"},
      {"modules:\n  EasyRedis: {}\n", "a.yaml:2: modules.EasyRedis is not a known key"},
      {"\nmodules:\n  EasyRedisModule:\n    pool:\n      warm: -1\n",
       "a.yaml:5: modules.EasyRedisModule.pool.warm is -1"},
  };
  for (const auto& [yaml, error] : cases) {
    const Ended check = RunStub({"check", "-c", folder.Write("a.yaml", yaml)});
    EXPECT_EQ(check.status, 2) << yaml;
    EXPECT_THAT(check.errors, HasSubstr(error));
  }
  EXPECT_EQ(RunStub({"check", "-c", folder.Path("absent.yaml")}).status, 2);
  EXPECT_EQ(RunStub({"check", "-c", folder.Path()}).status, 2);
  EXPECT_EQ(RunStub({"check", "-c", folder.Write("a.yaml", "")}).status, 0);
  for (const char* good : {"api: {listen: '127.0.0.2:10000'}", "api: {listen: '127.0.0.1:10554'}",
                           "api: {listen: '127.0.0.1:0'}\ndevice_link: {listen: '127.0.0.1:0'}"}) {
    EXPECT_EQ(RunStub({"check", "-c", folder.Write("a.yaml", good)}).status, 0) << good;
  }
  EXPECT_FALSE(fs::exists(folder.Path("state")));
}

TEST(CommandLineTest, ExplainsItself) {
  EXPECT_THAT(RunStub({"--version"}).output, testing::MatchesRegex("streaming_stub [0-9.]+\n"));
  EXPECT_THAT(RunStub({"--help"}).output, HasSubstr("serve"));
  EXPECT_THAT(RunStub({"call"}).output, HasSubstr("DelDevice serial= [session=]\n"));
  EXPECT_EQ(RunStub({}).status, 2);
  EXPECT_EQ(RunStub({"serf"}).status, 2);
}

TEST(CommandLineTest, CallFindsTheServerAndTypesItsFields) {
  Host host({.token = ""});
  const auto call = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"call", "-c", host.file});
    return RunStub(words);
  };
  EXPECT_EQ(
      call({"SetDevice", "serial=007", "name=a=b, c", R"(channels=[{"channel":3},{"channel":4}])"}).status,
      0);
  const Json device = Json::parse(call({"GetDevice", "serial=007"}).output);
  EXPECT_EQ(device["name"], "a=b, c");
  EXPECT_EQ(device["channels"][1]["channel"], 4);
  EXPECT_EQ(call({"GetDevice", "serial=8"}).status, 1);
  for (const char* field : {"limit=many", "limt=1", "limit"})
    EXPECT_EQ(call({"ListDevices", field}).status, 2);
  EXPECT_THAT(call({"ListDevice"}).errors, HasSubstr("did you mean ListDevices?"));
  host.Stop(SIGTERM);
  EXPECT_THAT(call({"ListDevices"}).errors,
              HasSubstr("no streaming_stub answers at " + Loopback(host.apiPort)));
}

TEST(CommandLineTest, AnInstallationFindsItsModuleWhereverItIsMoved) {
  const TempDir folder;
  const fs::path build = fs::path(ProgramPath("streaming_stub")).parent_path().parent_path();
  ChildProcess install({"cmake", "--install", build, "--prefix", folder.Path("first")});
  ASSERT_EQ(install.Wait(), 0) << install.Errors();
  fs::rename(folder.Path("first"), folder.Path("second place"));
  fs::create_symlink(folder.Path("second place/bin/streaming_stub"), folder.Path("link"));
  const std::vector<std::string> check{folder.Path("link"), "check", "-c",
                                       folder.Path("second place/share/easyredis/conf/streaming_stub.yaml")};
  EXPECT_EQ(ChildProcess(check).Wait(), 0);
  fs::remove_all(folder.Path("second place/lib"));
  ChildProcess incomplete(check);
  EXPECT_EQ(incomplete.Wait(), 1);
  EXPECT_THAT(incomplete.Errors(), HasSubstr("cannot load the module"));
}

}  // namespace
}  // namespace easy::test
