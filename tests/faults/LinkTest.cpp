// The network between the module and Redis loses, delays or garbles bytes.
#include "tests/support/ModuleTest.h"

namespace easy::test {
namespace {

class LinkTest : public ModuleTest {
 protected:
  LoadedModule& StartProxied(const std::string& redisKeys = "") {
    LoadedModule& module =
        StartWith(RedisYaml(Proxy().Url(), redisKeys) + "pool: {warm: 4}\nstatistics: {enabled: false}");
    EXPECT_EVENTUALLY(module.GetStatus().idleHandlers >= 4 && module.GetStatus().tracking);
    return module;
  }

  // Whether the pool is full again, with none of those links.
  bool Replaced(const std::set<std::string>& old) {
    const std::set<std::string> now = ClientIds(Server());
    return now.size() >= 4 && std::ranges::find_first_of(now, old) == now.end();
  }
};

TEST_F(LinkTest, IdleLinksThatGoSilentAreReplaced) {
  LoadedModule& module = StartProxied();
  const auto links = ClientIds(Server());
  Proxy().SilenceLinks();
  EXPECT_EVENTUALLY(Replaced(links));
  EXPECT_EVENTUALLY(Serves(module));
}

TEST_F(LinkTest, BusyLinksThatGoSilentAreReplacedAndNothingIsLost) {
  LoadedModule& module = StartProxied();
  const auto links = ClientIds(Server());
  Ledger ledger;
  {
    const Traffic traffic(200, [&](int i) { module.SetDevice({std::to_string(i)}, ledger.Next()); });
    Proxy().SilenceLinks();
    EXPECT_EVENTUALLY(Replaced(links));
  }
  EXPECT_THAT(ledger.Failures(kLinkErrors), IsEmpty());
  EXPECT_EVENTUALLY(ListSerials(module).size() == ledger.Await().size());
}

TEST_F(LinkTest, AConnectThatNeverCompletesEndsAndTheNextAddressIsTried) {
  SentinelSet& redis = Deploy<SentinelSet>();
  const uint16_t port = FreePort();
  const FileDescriptor listener = Listen(port, 0);
  const FileDescriptor fillsTheQueue = Connect(port);
  LoadedModule& stuck = Load(RedisYaml("redis://" + Loopback(port)));
  EXPECT_EQ(stuck.GetDevice("cam"), QTSS_NotConnected);
  ExpectCause(stuck, "timed out");
  EXPECT_TRUE(Serves(StartWith("redis: {timeout: 3s, sentinel: {master: cms, addresses: [" + Loopback(port) +
                               ", " + redis.Sentinels().front().Address() + "]}}")));
}

TEST_F(LinkTest, ALateReplyMeansOutcomeUnknownAndReachesNoOtherCaller) {
  LoadedModule& module = StartProxied();
  RegisterAll(module, Serials(20));
  Proxy().SetRule([](const FaultProxy::Chunk& chunk) {
    if (!chunk.toServer && chunk.name == "easyredis") std::this_thread::sleep_for(1300ms);
  });
  EXPECT_EQ(module.SetDevice({"late", "s"}), Easy_OutcomeUnknown);
  Proxy().SetRule(nullptr);
  EXPECT_EVENTUALLY(Exists("Device:late"));
  for (const std::string& serial : Serials(20)) {
    EXPECT_EVENTUALLY(module.GetDevice(serial)->serial == serial);
    EXPECT_FALSE(module.GetDevice("no " + serial).Ok());
  }
}

TEST_F(LinkTest, AWriteThatArrivesAfterTheGoodbyeBringsNothingBack) {
  LoadedModule& module = StartProxied();
  RegisterAll(module, {"loads the script"});
  const auto held = std::make_shared<std::atomic<bool>>();
  Proxy().SetRule(
      [held](FaultProxy::Chunk& chunk) { chunk.hold = chunk.Has("Device:cam") && !held->exchange(true); });
  EXPECT_EQ(module.SetDevice({"cam", "s"}), Easy_OutcomeUnknown);
  ASSERT_EVENTUALLY(module.DelDevice("cam", "s").Ok());
  const int64_t writes = Server().Calls("exists");
  Proxy().SetRule(nullptr);
  ASSERT_EVENTUALLY(Server().Calls("exists") > writes);
  EXPECT_THROUGHOUT(1s, !Exists("Device:cam"));
}

TEST_F(LinkTest, RepliesMayComeOneByteAtATime) {
  Proxy().SetRule(
      [](FaultProxy::Chunk& chunk) { chunk.trickle = !chunk.toServer && !chunk.Has("used_memory"); });
  LoadedModule& module = StartProxied(kLongTimeout);
  RegisterAll(module, Serials(20));
  EXPECT_EQ(ListSerials(module), Serials(20));
  Report(module, {{"a", 0}});
  EXPECT_EQ(module.GetAssociatedDarwin("cam")->node, "a");
}

TEST_F(LinkTest, GarbageClosesTheLinkAndCostsLittleMemory) {
  LoadedModule& module = StartProxied();
  std::string nested;
  for (int i = 0; i < 100000; ++i) nested += "*1\r\n";
  const int64_t heap = HeapBytes();
  for (const std::string& garbage :
       Words{"*2147483647\r\n", "$9000000000\r\n", "HTTP/1.1 400 Bad Request\r\n\r\n", nested}) {
    SCOPED_TRACE(garbage.substr(0, 12));
    const int64_t connects = module.GetStatus().connects;
    Proxy().SetRule([garbage](FaultProxy::Chunk& chunk) {
      if (!chunk.toServer) chunk.bytes = garbage;
    });
    EXPECT_THAT(module.GetDevice("cam").error, testing::AnyOfArray(kLinkErrors));
    EXPECT_EVENTUALLY(module.GetStatus().connects > connects + 8);
    EXPECT_LT(HeapBytes() - heap, 16'000'000);
    Proxy().SetRule(nullptr);
    ASSERT_EVENTUALLY(Serves(module));
  }
}

TEST_F(LinkTest, AReplyOfTheWrongShapeIsNeverTakenForARoute) {
  LoadedModule& module = StartProxied();
  ASSERT_EVENTUALLY(module.SetMediaNode({"a"}).Ok());
  int round = 0;
  for (const char* odd :
       {":7\r\n", "+OK\r\n", "$-1\r\n", "*0\r\n", "*1\r\n*0\r\n", "*2\r\n:-1\r\n$1\r\nx\r\n"}) {
    Proxy().SetRule([odd](FaultProxy::Chunk& chunk) {
      if (!chunk.toServer && chunk.name == "easyredis") chunk.bytes = odd;
    });
    const std::string serial = std::to_string(++round);
    module.SetDevice({serial});
    module.ListDevices();
    EXPECT_FALSE(module.GetDevice("absent").Ok()) << odd;
    EXPECT_THAT(module.GetAssociatedDarwin(serial)->node, testing::AnyOf("", "a")) << odd;
    Proxy().SetRule(nullptr);
    ASSERT_EVENTUALLY(Serves(module)) << odd;
  }
}

TEST_F(LinkTest, AnIdleTimeoutInRedisFailsNoCall) {
  Deploy<SingleServer>({.config = "timeout 1"});
  LoadedModule& module = Start();
  for (int pause = 0; pause < 2; ++pause) {
    std::this_thread::sleep_for(3s);
    for (const std::string& serial : Serials(40)) EXPECT_EQ(module.GetDevice(serial), QTSS_ValueNotFound);
  }
}

TEST_F(LinkTest, KilledLinksComeBackWithTheirUserAndDatabase) {
  Deploy<SingleServer>({.config = "user cms on >secret ~* &* +@all"});
  LoadedModule& module =
      StartWith(RedisYaml("redis://cms:secret@" + Server().Address() + "/3", kLongTimeout));
  const auto links = ClientIds(Server());
  Server().Run({"CLIENT", "KILL", "USER", "cms"});
  for (const std::string& serial : Serials(40)) EXPECT_EQ(module.GetDevice(serial), QTSS_ValueNotFound);
  EXPECT_EVENTUALLY(Replaced(links));
  EXPECT_THAT(Server().Clients("easyredis"),
              Each(testing::IsSupersetOf({testing::Pair("user", "cms"), testing::Pair("db", "3")})));
}

TEST_F(LinkTest, ARegistrationThatWasHeldUpDoesNotDisplaceALaterOne) {
  LoadedModule& slow = StartProxied(kLongTimeout);
  LoadedModule& prompt = Start();
  Proxy().SetRule([](FaultProxy::Chunk& chunk) { chunk.hold = chunk.Has("Device:cam"); });
  Ledger ledger;
  slow.SetDevice({"cam", "earlier"}, ledger.Next());
  std::this_thread::sleep_for(200ms);
  ASSERT_OK(prompt.SetDevice({"cam", "later"}));
  Proxy().SetRule(nullptr);
  EXPECT_THAT(ledger.Await(), ElementsAre(Easy_Superseded));
  EXPECT_EQ(slow.GetDevice("cam")->session, "later");
}

}  // namespace
}  // namespace easy::test
