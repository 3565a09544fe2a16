#include "tests/support/ModuleTest.h"

namespace easy::test {
namespace {

class ConnectionTest : public ModuleTest {
 protected:
  // Writes through a new instance, and finds the key in that database of the server and nowhere else.
  void ExpectWritesTo(const std::string& db, const std::string& url, const std::string& moreKeys = "") {
    SCOPED_TRACE(url);
    LoadedModule& module = StartWith(RedisYaml(url, kLongTimeout + moreKeys));
    ASSERT_OK(module.SetDevice({"cam"}));
    Server().Run({"SELECT", db});
    EXPECT_EQ(Field("Device:cam", "EasyCMS"), module.GetStatus().node);
    EXPECT_TRUE(db == "0" || Server().Info("db0").empty());
  }
};

TEST_F(ConnectionTest, APasswordMayBeInTheUrlOrBesideIt) {
  Deploy<SingleServer>({.password = "p@ss w/%s:"});
  ExpectWritesTo("0", Server().Url(), ", password: 'p@ss w/%s:'");
  ExpectWritesTo("0", "redis://:p%40ss%20w%2F%25s%3A@" + Server().Address());
}

TEST_F(ConnectionTest, AnAclUserMayBeInTheUrlOrBesideIt) {
  Deploy<SingleServer>({.config = "user cms on >007 ~* &* +@all", .password = "other"});
  ExpectWritesTo("0", Server().Url(), ", username: cms, password: 007");
  ExpectWritesTo("0", "redis://cms:007@" + Server().Address());
}

TEST_F(ConnectionTest, UsesTheDatabaseOfTheUrl) { ExpectWritesTo("5", Server().Url() + "/5"); }

TEST_F(ConnectionTest, ReachesAUnixSocket) {
  ExpectWritesTo("2", "unix://" + Server().SocketPath() + "?db=2");
}

TEST_F(ConnectionTest, ResolvesAHostName) {
  ExpectWritesTo("0", "redis://localhost:" + std::to_string(Server().Port()));
}

TEST_F(ConnectionTest, ReachesAnIpv6Address) {
  // The dash lets Redis start on a machine without IPv6.
  Deploy<SingleServer>({.config = "bind -::1"});
  const std::string port = std::to_string(Server().Port());
  if (ChildProcess({"redis-cli", "-h", "::1", "-p", port, "PING"}).Wait() != 0)
    GTEST_SKIP() << "no IPv6 here";
  ExpectWritesTo("0", "redis://[::1]:" + port);
}

TEST_F(ConnectionTest, NothingLandsInDatabaseZeroWhenSelectFails) {
  LoadedModule& module = Load(RedisYaml(Server().Url() + "/99"));
  EXPECT_EQ(module.SetDevice({"cam"}), QTSS_NotConnected);
  ExpectCause(module, "database|DB");
  EXPECT_THAT(Redis().Keys(), IsEmpty());
}

TEST_F(ConnectionTest, DatabasesOfOneServerAreSeparateFleets) {
  LoadedModule& one = StartWith(RedisYaml(Server().Url() + "/1", kLongTimeout));
  LoadedModule& two = StartWith(RedisYaml(Server().Url() + "/2", kLongTimeout));
  RegisterAll(one, {"cam"});
  Report(one, {{"a", 0}});
  EXPECT_OK(two.SetDevice({"cam", "later"}));
  EXPECT_EQ(two.GetAssociatedDarwin("cam"), Easy_NoMediaNode);
  EXPECT_THROUGHOUT(200ms, one.SetDevice({"cam", "s"}).Ok() && one.Superseded().empty());
}

}  // namespace
}  // namespace easy::test
