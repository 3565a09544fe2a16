// Several hosts, random device histories and random faults, against a model of who should be online.
#include <random>

#include "tests/support/ModuleTest.h"

namespace easy::test {
namespace {

constexpr int kHosts = 3;
constexpr int kDevices = 40;
constexpr int kSteps = 4000;
constexpr int kStepsPerFault = 250;

// A connection of a device. Hosts that have heard it will each see it end, however late.
struct Session {
  std::string serial;
  std::string name;
  std::set<int> hosts;
};

class ModelTest : public TopologyTest {
 protected:
  void Play(int seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    fRandom.seed(seed);
    for (int step = 1; step <= kSteps; ++step) {
      Act(fSerials[Pick(kDevices)]);
      if (step % kStepsPerFault == 0) Harm();
      std::this_thread::sleep_for(1ms);
    }
    Heal();
    while (!fAbandoned.empty()) EndAbandoned();
    fLedger.Await();

    std::map<std::string, std::string> expected;
    for (const auto& [serial, session] : fOnline) expected[serial] = session.name;
    for (LoadedModule* host : fHosts) {
      // A failover may still be under way, so the state has to be right and then stay so.
      const auto isRight = [&] {
        return Listed(*host) == expected && Redis().Keys("Device:*").size() == expected.size();
      };
      if (Eventually([&] { return Always(isRight, 300ms); })) continue;
      ADD_FAILURE() << testing::PrintToString(Redis().Keys("Device:*"));
      ASSERT_EQ(Listed(*host), expected);
    }
    EXPECT_THAT(KeysWithoutTtl(Redis()), IsEmpty());
  }

  std::vector<LoadedModule*> fHosts;
  Ledger fLedger;

 private:
  int Pick(size_t choices) { return static_cast<int>(fRandom() % choices); }

  void Act(const std::string& serial) {
    const auto online = fOnline.find(serial);
    const int action = Pick(10);
    if (action < 2) return Ask(serial);
    if (action < 4 && !fAbandoned.empty()) return EndAbandoned();
    if (online == fOnline.end() || action == 4) {
      if (fOpenBeats[serial] > 0) return;  // two registrations that overlap may take effect in either order
      if (online != fOnline.end()) fAbandoned.push_back(online->second);
      return Beat(fOnline[serial] = {serial, serial + " " + std::to_string(++fSessions)}, Pick(kHosts));
    }
    if (action == 5) return Beat(online->second, Pick(kHosts));
    if (action > 6) return Beat(online->second, *online->second.hosts.begin());
    End(online->second);
    fOnline.erase(online);
  }

  void Beat(Session& session, int host) {
    session.hosts.insert(host);
    ++fOpenBeats[session.serial];
    fHosts[host]->SetDevice(
        {.serial = session.serial, .session = session.name, .name = session.serial},
        [open = &fOpenBeats[session.serial], note = fLedger.Next()](const Easy_Outcome& outcome) {
          --*open;
          note(outcome);
        });
  }

  void End(const Session& session) {
    for (const int host : session.hosts)
      fHosts[host]->DelDevice(session.serial, session.name, fLedger.Next());
  }

  void EndAbandoned() {
    std::swap(fAbandoned[Pick(fAbandoned.size())], fAbandoned.back());
    End(fAbandoned.back());
    fAbandoned.pop_back();
  }

  void Ask(const std::string& serial) {
    fHosts[Pick(kHosts)]->GetDevice(serial, fLedger.Next([serial](const void* result) {
      const Device device = Own(*static_cast<const Easy_Device*>(result));
      EXPECT_EQ(device.name, serial);
      EXPECT_THAT(device.session, testing::StartsWith(serial));
    }));
  }

  void Harm() {
    Heal();
    const std::vector<RedisServer*> masters = Redis().Masters();
    RedisServer& victim = *masters[Pick(masters.size())];
    switch (Pick(9)) {
      case 0:
        victim.Try({"FLUSHALL"});
        break;
      case 1:
        victim.Try({"SCRIPT", "FLUSH"});
        break;
      case 2:
      case 3:
        victim.Try({"CLIENT", "KILL", "TYPE", Pick(2) == 0 ? "normal" : "pubsub"});
        break;
      case 4:
        victim.Freeze();
        fHarmed = &victim;
        break;
      case 5:
        victim.Try({"SAVE"});  // so a later restart brings back devices that have left
        break;
      default:
        victim.Kill();
        fHarmed = &victim;
    }
  }

  void Heal() {
    RedisServer* harmed = std::exchange(fHarmed, nullptr);
    if (harmed != nullptr) harmed->IsRunning() ? harmed->Thaw() : harmed->Start();
  }

  static std::map<std::string, std::string> Listed(LoadedModule& host) {
    std::map<std::string, std::string> sessions;
    const Answer<DevicePage> page = host.ListDevices("", 1000);
    for (const Device& device : page->devices) sessions[device.serial] = device.session;
    return sessions;
  }

  const Words fSerials = Serials(kDevices);
  std::mt19937 fRandom;
  int fSessions = 0;
  std::map<std::string, std::atomic<int>> fOpenBeats;
  std::map<std::string, Session> fOnline;
  std::vector<Session> fAbandoned;  // their devices have connected anew
  RedisServer* fHarmed = nullptr;
};

INSTANTIATE_TEST_SUITE_P(Every, ModelTest, testing::Values("single", "sentinel", "cluster"), ModelTest::Name);

TEST_P(ModelTest, NothingIsLostOrResurrectedAndNoReplyGoesAstray) {
  const std::string yaml = DeployTopology().Yaml("timeout: 200ms") + "device_ttl: 10m\npool: {warm: 3}";
  for (int host = 0; host < kHosts; ++host) fHosts.push_back(&StartWith(yaml));
  // --gtest_random_seed=N plays other histories.
  const int firstSeed = GTEST_FLAG_GET(random_seed);
  for (int seed = firstSeed; seed < firstSeed + 3 && !HasFailure(); ++seed) Play(seed);
  for (const QTSS_Error seen : {QTSS_NoErr, QTSS_NotConnected}) EXPECT_GT(fLedger.Count(seen), 0u);
}

}  // namespace
}  // namespace easy::test
