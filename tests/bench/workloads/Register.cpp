// New devices register, each with a new session, as fast as they can.
#include "tests/bench/baselines/BoostRedis.h"
#include "tests/bench/baselines/ClassicPool.h"
#include "tests/bench/fleet/Keys.h"

namespace easy::bench {
namespace {

constexpr size_t kDevices = 100'000;
constexpr size_t kEventEntryBytes = 4096;

// The module's guarantees in a script a call: an ended session is refused, the stamp rises above any
// stored one, the previous node is told, and the record is indexed and never lacks a TTL.
// KEYS: record, goodbye, index. ARGV: serial, session, stamp, node, type, device type, TTL.
constexpr std::string_view kRegisterScript = R"lua(
local stamp = ARGV[3]
local is_known = redis.call('EXISTS', KEYS[1], KEYS[2]) > 0
local owner = is_known and redis.call('HGET', KEYS[1], 'Owner')
local last = is_known and (owner or redis.call('GET', KEYS[2]))
if last then
  local lastStamp, node, session = string.match(last, '^(%d+) (%x+) (.*)$')
  if session == ARGV[2] and not owner then return 0 end
  stamp = string.format('%d', math.max(stamp, lastStamp + 1))
  if owner and node ~= ARGV[4] then redis.call('PUBLISH', node, ARGV[1]) end
end
redis.call('HSET', KEYS[1], 'DeviceType', ARGV[6], 'Type', ARGV[5], 'Channel', '1', 'EasyCMS', ARGV[4],
           'Owner', stamp .. ' ' .. ARGV[4] .. ' ' .. ARGV[2])
redis.call('EXPIRE', KEYS[1], ARGV[7])
redis.call('ZADD', KEYS[3], '0', ARGV[1])
return stamp)lua";

void Race(Turn& turn, const Driver& driver) {
  RequireWholeDevices(turn.Redis(), turn.Race(driver, kDevices));
}

// Like the module, it logs its events after the replies, many to an entry.
void PlayBoost(Turn& turn, const Fleet& fleet) {
  const std::string sha = turn.LoadScript(kRegisterScript);
  const std::string index = fmt::format("Devices:{}", kControlNode);
  const std::string stamp = std::to_string(WallMicroseconds());
  std::string goodbye;
  std::string events;
  const auto write = [&](size_t i, BoostRequest& request) {
    const Camera& camera = fleet[i];
    goodbye.assign("Gone:").append(camera.deviceKey);
    request.Push({"EVALSHA", sha, "3", camera.deviceKey, goodbye, index, camera.serial, camera.session, stamp,
                  kControlNode, kAppType, kDeviceType, kTtlSeconds});
    if (events.size() < kEventEntryBytes) return;
    request.Push({"XADD", "Events", "MAXLEN", "~", "10000", "*", "online", events});
    events.clear();
  };
  const auto isRight = [&](size_t i, auto replies) {
    events.append(fleet[i].serial).push_back('\n');
    return !replies.empty() && replies[0] == stamp;
  };
  Race(turn, OnBoostRedis(turn.Port(), {write, isRight}));
}

auto Classic(const Fleet& fleet, size_t threads) {
  return [&fleet, threads](Turn& turn, ClassicPool& pool) {
    Race(turn, OnThreads(threads, [&](size_t i) { pool.SetDevice(fleet[i], kTtlSeconds); }));
  };
}

void RegisterBlocking(Bench& bench, size_t threads, double target) {
  const Fleet fleet(kDevices);
  const auto module = [&](Turn& turn) {
    Race(turn, Blocking(turn.StartModule().Abi(), threads, fleet.SetDeviceCalls()));
  };
  bench.Compare(AgainstClassic(module, Classic(fleet, threads), target));
}

}  // namespace

void Register(Bench& bench) {
  const Fleet fleet(kDevices);
  const auto module = [&](Turn& turn) {
    Race(turn, Dispatching(turn.StartModule().Abi(), fleet.SetDeviceCalls()));
  };
  Contest contest = AgainstClassic(module, Classic(fleet, ClassicPool::kThreads), 4);
  contest.contenders.push_back({kBoostRedis, [&](Turn& turn) { PlayBoost(turn, fleet); }, 1.1});
  bench.Compare(contest);
}

void RegisterBlocking1(Bench& bench) { RegisterBlocking(bench, 1, 1.2); }
void RegisterBlocking16(Bench& bench) { RegisterBlocking(bench, 16, 2); }

}  // namespace easy::bench
