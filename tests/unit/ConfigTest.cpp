#include <gmock/gmock.h>

#include <cstdlib>

#include "os/Config.h"
#include "os/YamlTree.h"

namespace easy::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// A schema with one key of each type.
struct Sample {
  explicit Sample(std::string_view yaml, int64_t line = 1, std::string_view path = {}) {
    const ConfigSection top = ConfigSection::Parse(yaml, "etc/app.yaml", line, path);
    top.Read("password", password);
    top.Read("verify", verify);
    top.Read("listen", listen);
    top.Read("peers", peers);
    top.ReadPath("folder", folder);
    top.Section("pool").Read("warm", warm, 1, 100);
    top.Section("pool").Read("timeout", timeout, 50ms, 1min);
    const Result<ConfigValues> finished = top.Finish();
    error = finished.GetStatus().Message();
    if (finished.Ok()) values = *finished;
  }

  std::string password;
  bool verify = true;
  Endpoint listen{"127.0.0.1", 80};
  std::vector<std::string> peers;
  std::string folder = "state";
  int64_t warm = 16;
  Milliseconds timeout = 1s;

  std::string error;
  ConfigValues values;
};

TEST(ConfigTest, AbsentKeysKeepTheirDefaults) {
  for (const char* yaml : {"", "# nothing\n", "---\n", "{}", "pool:\n  # warm: 3\n"}) {
    const Sample sample(yaml);
    EXPECT_EQ(sample.error, "") << yaml;
    EXPECT_EQ(sample.values.at("pool.warm"), "16");
    EXPECT_EQ(sample.values.at("pool.timeout"), "1s");
  }
}

TEST(ConfigTest, ReadsEveryType) {
  const Sample sample("verify: Off\nlisten: '[::1]:81'\npeers: [a:1, b]\npool: {warm: 010, timeout: 250ms}");
  ASSERT_EQ(sample.error, "");
  EXPECT_FALSE(sample.verify);
  EXPECT_EQ(sample.listen, (Endpoint{"::1", 81}));
  EXPECT_THAT(sample.peers, ElementsAre("a:1", "b"));
  EXPECT_EQ(sample.warm, 10);
  EXPECT_EQ(sample.timeout, 250ms);
}

TEST(ConfigTest, PasswordsStayAsTyped) {
  for (const std::string password :
       {"007", "no", "1e3", "0x10", "1_000", "a#b", "a:b", "密码", "$5", "12:30"}) {
    EXPECT_EQ(Sample("password: " + password).password, password);
  }
  EXPECT_EQ(Sample("password: '!*& #~'").password, "!*& #~");
}

TEST(ConfigTest, PasswordsThatYamlWouldChangeAreRefusedAndNeverShown) {
  for (const std::string value : {"", "~", "null", "#hunter2", "&hunter2", "*hunter2", "!hunter2", "@hunter2",
                                  "%hunter2", "'hunter2", "\"hunter2", "“hunter2”", "[hunter2]", "{hunter2}",
                                  "hunter2: x", "\"hunter2\\q\"", "${hunter2 x}", "hunter2\xff"}) {
    const std::string error = Sample("verify: true\npassword: " + value + "\nfolder: x\n").error;
    EXPECT_THAT(error, testing::StartsWith("etc/app.yaml:2: ")) << value;
    EXPECT_THAT(error, Not(HasSubstr("hunter2")));
  }
  EXPECT_THAT(Sample("{password: a,hunter2}").error,
              testing::AllOf(HasSubstr("quotes"), Not(HasSubstr("hunter2"))));
}

TEST(ConfigTest, AMistakeIsNamedWithItsLineAndRemedy) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"pool:\n  wram: 3", "2: pool.wram is not a known key; did you mean warm?"},
      {"pool:\n  size: 3", "2: pool.size is not a known key; use one of: warm, timeout"},
      {"pool:\n  warm: 3\n  warm: 4", "3: pool.warm is also on line 2; keep one"},
      {"pool: {}\npool: {}", "2: pool is also on line 1"},
      {"\npool:\n  warm:\n", "3: pool.warm has no value"},
      {"pool: {warm: 101}", "1: pool.warm is 101; it must be from 1 to 100"},
      {"pool: {warm: 1x}", "1: pool.warm must be a whole number from 1 to 100"},
      {"pool: {timeout: 5}", "1: pool.timeout must be a whole number with a unit"},
      {"pool: {timeout: 2h}", "1: pool.timeout is 2h; it must be from 50ms to 1m"},
      {"pool: {timeout: 9223372036854775807h}", "1: pool.timeout must be a whole number with a unit"},
      {"pool: 3", "1: pool must hold keys"},
      {"pool:\n\twarm: 3", "2: this line is indented with a tab"},
      {"verify:true\nfolder: x", "1: verify needs a space after its colon"},
      {"folder:\u00A0x\n\n# note\nverify: true", "1: folder has a no-break space after its colon"},
      {"verify: maybe", "1: verify must be true or false"},
      {"listen: host:65536", "1: listen is not an address"},
      {"peers: a", "1: peers must be a list"},
      {"verify: true\n---\nverify: false", "2: a second YAML document begins here"},
      {std::string("v\0e\0", 4), "1: the file has NUL bytes, as UTF-16 does"},
      {std::string(100'000, '['), "1: this is not valid YAML"},
      {std::string(kMaxYamlBytes + 1, '#'), "1: the settings are larger than the limit"},
  };
  for (const auto& [yaml, error] : cases) EXPECT_THAT(Sample(yaml).error, HasSubstr("etc/app.yaml:" + error));
}

TEST(ConfigTest, AByteOrderMarkAndAnyLineEndsChangeNothing) {
  const ConfigValues clean = Sample("password: x\npool:\n  warm: 3\n").values;
  ASSERT_EQ(clean.at("pool.warm"), "3");
  EXPECT_EQ(Sample("\xEF\xBB\xBFpassword: x\r\npool:\r\n  warm: 3\r\n").values, clean);
  EXPECT_EQ(Sample("password: x  \rpool:\r  warm: 3").values, clean);
}

TEST(ConfigTest, ValuesReadTheEnvironmentOnce) {
  setenv("CONFIG_TEST_SECRET", "a: #${B}", 1);
  setenv("CONFIG_TEST_WARM", "7", 1);
  EXPECT_EQ(Sample("password: <${CONFIG_TEST_SECRET}>$${C}").password, "<a: #${B}>${C}");
  EXPECT_EQ(Sample("pool:\n  warm: ${CONFIG_TEST_WARM}").warm, 7);
  EXPECT_THAT(Sample("password: ${CONFIG_TEST_ABSENT}").error,
              HasSubstr("CONFIG_TEST_ABSENT, which is not set"));
}

TEST(ConfigTest, RelativePathsStartFromTheFile) {
  EXPECT_EQ(Sample("").folder, "etc/state");
  EXPECT_EQ(Sample("folder: /var/x").folder, "/var/x");
}

TEST(ConfigTest, ASectionIsJudgedAloneWithTheFilesOwnLines) {
  EXPECT_EQ(Sample("other: 1\na:\n  b:\n    pool: {warm: 2}", 1, "a.b").warm, 2);
  EXPECT_EQ(Sample("other: 1\na:\n  c: 2", 1, "a.b").error, "");
  EXPECT_THAT(Sample("a:\n  b:\n    verfy: no", 10, "a.b").error,
              HasSubstr(":12: a.b.verfy is not a known key"));
}

TEST(ConfigTest, ChangedKeysCompareMeaningNotSpelling) {
  EXPECT_THAT(ChangedKeys(Sample("").values, Sample("verify: yes\npool: {timeout: 1000ms, warm: 2}").values),
              ElementsAre("pool.warm"));
}

}  // namespace
}  // namespace easy::test
