#include "tests/bench/fleet/Keys.h"

#include "tests/bench/baselines/Hiredis.h"
#include "tests/bench/harness/Verdict.h"

namespace easy::bench {
namespace {

constexpr size_t kStreamRefreshSeconds = 20;
constexpr size_t kKeysPerCheck = 500;

constexpr std::string_view kCountScript = R"lua(
local whole = 0
for _, key in ipairs(redis.call('KEYS', 'Device:*')) do
  local fields = redis.call('HMGET', key, 'Type', 'DeviceType', 'Channel', 'EasyCMS')
  local right = fields[1] == ARGV[1] and fields[2] == ARGV[2] and fields[3] == '1' and fields[4]
  if right and redis.call('PTTL', key) >= 0 then whole = whole + 1 end
end
return whole)lua";

void QueueRecord(Hiredis& redis, Command hmset) {
  redis.Queue(hmset);
  redis.Queue({"EXPIRE", hmset.begin()[1], kTtlSeconds});
}

void QueueStream(Hiredis& redis, const Fleet& fleet, size_t index) {
  QueueRecord(redis, {"HMSET", fleet[index].liveKey, "Bitrate", "2048", "Output", "1", "EasyDarwin",
                      fleet.ServerOf(index).id});
}

}  // namespace

void WriteMediaServers(uint16_t port, const Fleet& fleet) {
  Hiredis redis(port);
  for (const MediaServer& server : fleet.Servers()) {
    QueueRecord(redis, {"HMSET", server.key, "IP", server.ip, "HTTP", server.httpPort, "RTSP",
                        server.rtspPort, "Load", std::to_string(server.load)});
  }
  redis.Settle();
}

void WriteDevices(uint16_t port, const Fleet& fleet) {
  Hiredis redis(port);
  for (size_t i = 0; i < fleet.Size(); ++i) {
    QueueRecord(redis, {"HMSET", fleet[i].deviceKey, "DeviceType", kDeviceType, "Type", kAppType, "Channel",
                        "1", "EasyCMS", kControlNode});
  }
  redis.Settle();
}

void WriteStreams(uint16_t port, const Fleet& fleet) {
  Hiredis redis(port);
  for (size_t i = 0; i < fleet.Size(); ++i) QueueStream(redis, fleet, i);
  redis.Settle();
}

void RefreshStreams(uint16_t port, const Fleet& fleet, const std::stop_token& stop) {
  Hiredis redis(port);
  const Plan pace{.perSecond = fleet.Size() / kStreamRefreshSeconds};
  const TimePoint start = Now();
  for (size_t i = 0; !stop.stop_requested(); ++i) {
    if (pace.Due(start, i) > Now()) {
      redis.Settle();
      std::this_thread::sleep_until(pace.Due(start, i));
    }
    QueueStream(redis, fleet, i);
  }
}

size_t CountWholeDevices(test::RedisServer& redis) {
  return redis.Run({"EVAL", std::string(kCountScript), "0", std::string(kAppType), std::string(kDeviceType)})
      .integer;
}

void RequireWholeDevices(test::RedisServer& redis, size_t count) {
  const size_t whole = CountWholeDevices(redis);
  Require(whole == count, "Redis has {} whole device records, not {}", whole, count);
}

void AwaitDevices(test::RedisServer& redis, const Fleet& fleet, size_t count) {
  for (size_t next = 0; next < count;) {
    test::Words exists = {"EXISTS"};
    while (next < count && exists.size() <= kKeysPerCheck) exists.push_back(fleet[next++].deviceKey);
    test::Await(fmt::format("the keys from {} to {}", exists[1], exists.back()),
                [&] { return redis.Run(exists).integer == std::ssize(exists) - 1; });
  }
}

}  // namespace easy::bench
