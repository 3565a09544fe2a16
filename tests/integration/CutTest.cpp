// Cuts the connection after every byte of a run of calls, in each direction.
#include <random>

#include "tests/support/ModuleTest.h"

namespace easy::test {
namespace {

constexpr int kSeed = 20170927;
// The offsets are dealt out over this many tests, which wait for their reconnections side by side.
constexpr int kShares = 4;

class CutTest : public ModuleTest, public testing::WithParamInterface<std::tuple<bool, int>> {
 protected:
  // Gives how many bytes are still to pass; below zero once the cut is made.
  std::shared_ptr<std::atomic<int64_t>> CutAfter(int64_t offset) {
    auto left = std::make_shared<std::atomic<int64_t>>(offset);
    Proxy().SetRule([left, toServer = std::get<bool>(GetParam())](FaultProxy::Chunk& chunk) {
      if (chunk.toServer != toServer || chunk.name != "easyredis") return;
      const int64_t allowed = left->fetch_sub(std::ssize(chunk.bytes));
      chunk.cut = allowed >= 0 && allowed < std::ssize(chunk.bytes);
      if (chunk.cut) chunk.bytes.resize(allowed);
    });
    return left;
  }

  // Interleaves the histories of three keys, the same way each time, and checks each key's order.
  static void RunCalls(LoadedModule& module, const std::string& round) {
    using Step = std::function<void(LoadedModule::Done)>;
    const std::vector<std::vector<Step>> histories = {
        {[&](auto done) {
           module.SetDevice({"leaves", round}, done);
         },
         [&](auto done) { module.DelDevice("leaves", round, done); }},
        {[&](auto done) {
           module.SetDevice({"stays", round, "", "", "first"}, done);
         },
         [&](auto done) {
           module.SetDevice({"stays", round, "", "", "last"}, done);
         }},
        {[&](auto done) {
          module.UpdateStreamInfo({"stays", 1, round}, done);
        }}};
    std::vector<int> turns = {0, 0, 1, 1, 2};
    std::ranges::shuffle(turns, std::mt19937(kSeed));
    Ledger ledgers[3];
    size_t next[3] = {};
    for (const int key : turns) histories[key][next[key]++](ledgers[key].Next());
    for (const Ledger& ledger : ledgers) {
      EXPECT_THAT(ledger.Failures(kLinkErrors), IsEmpty());
      EXPECT_TRUE(std::ranges::is_sorted(ledger.Await(), {}, &Ledger::Entry::call));
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Bytes, CutTest, testing::Combine(testing::Bool(), testing::Range(0, kShares)),
                         [](const auto& test) {
                           return (std::get<bool>(test.param) ? "requests" : "replies") +
                                  std::to_string(std::get<int>(test.param));
                         });

TEST_P(CutTest, EachCallCompletesOnceInKeyOrderAndNoKeyLacksATtl) {
  LoadedModule& module = StartWith(RedisYaml(Proxy().Url(), kLongTimeout) + "node_ttl: 1h");
  LoadedModule& observer = Start();
  RunCalls(module, "loads the scripts");
  int cuts = 0;
  for (int offset = std::get<int>(GetParam()); !HasFailure(); offset += kShares, ++cuts) {
    const std::string round = std::to_string(100000 + offset);
    SCOPED_TRACE("offset " + std::to_string(offset));
    ASSERT_EVENTUALLY(module.GetStatus().idleHandlers >= 8);
    const auto left = CutAfter(offset);
    RunCalls(module, round);
    Proxy().SetRule(nullptr);
    EXPECT_THAT(KeysWithoutTtl(Redis()), IsEmpty());
    EXPECT_TRUE(Eventually([&] {
      const Device stays = observer.GetDevice("stays").value;
      return stays.session == round && stays.name == "last" && !Exists("Device:leaves") &&
             Field("Live:stays/1", "EasyDarwin") == round;
    }));
    if (*left >= 0) break;
  }
  EXPECT_GE(cuts, 3);
  RecordProperty("cuts", cuts);
}

}  // namespace
}  // namespace easy::test
