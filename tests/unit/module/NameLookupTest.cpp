// The router against a name server that is slow, or gives addresses that do not work.
#include <gmock/gmock.h>

#include <future>

#include "module/redis/Router.h"
#include "task/EventThread.h"
#include "tests/support/Eventually.h"
#include "tests/support/Loopback.h"
#include "tests/support/RedisServer.h"

namespace easy {
namespace {

using testing::HasSubstr;

class NameLookupTest : public testing::Test {
 protected:
  void Start(Resolver::Function resolve) {
    fContext.resolver = Resolver(std::move(resolve));
    fRouter.emplace(fContext, Watchlist{{"Live:"}, "notices"}, [](LogLevel, std::string_view) {});
    fThread.Start("test");
  }

  void TearDown() override {
    fThread.Invoke([this] { fRouter.reset(); });
    fThread.Invoke([] {});  // the killed handlers die
    fThread.Stop();
  }

  // "PONG", or the failure.
  std::string Ping() {
    const auto answer = std::make_shared<std::promise<std::string>>();
    fThread.Post([this, answer] {
      fRouter->Send("", Args::Of("PING"), Now() + fOptions.timeout, [answer](const Result<Reply>& reply) {
        answer->set_value(reply.Ok() ? std::string(reply->Text()) : reply.GetStatus().Message());
      });
    });
    return answer->get_future().get();
  }

  static SocketAddress AddressOf(uint16_t port) { return ResolveBlocking({"127.0.0.1", port})->front(); }

  test::RedisServer fRedis;

 private:
  const RedisOptions fOptions{
      .endpoint = {"cache.test", 1}, .timeout = Milliseconds(300), .pool = {.warm = 2}};
  EventThread fThread;
  RedisContext fContext{fThread, fOptions};
  std::optional<Router> fRouter;
};

// The lookup stays blocked until a call has failed, which the loop could not do if it waited too.
TEST_F(NameLookupTest, ASilentNameServerIsNamedAndStallsNothing) {
  std::promise<void> release;
  Start([released = release.get_future().share(), address = AddressOf(fRedis.Port())](const Endpoint&) {
    released.wait();
    return Addresses{address};
  });
  EXPECT_TRUE(test::Eventually([&] { return testing::Value(Ping(), HasSubstr("name server (DNS)")); }));
  release.set_value();
  EXPECT_TRUE(test::Eventually([&] { return Ping() == "PONG"; }));
}

TEST_F(NameLookupTest, EachAddressIsTriedPastOneThatRefusesAndOneThatHangs) {
  const uint16_t hanging = test::FreePort();
  const FileDescriptor listener = test::Listen(hanging, 0);
  const FileDescriptor fillsTheQueue = test::Connect(hanging);
  const Addresses addresses = {AddressOf(test::FreePort()), AddressOf(hanging), AddressOf(fRedis.Port())};
  Start([addresses](const Endpoint&) { return addresses; });
  EXPECT_TRUE(test::Eventually([&] { return Ping() == "PONG"; }));
}

}  // namespace
}  // namespace easy
