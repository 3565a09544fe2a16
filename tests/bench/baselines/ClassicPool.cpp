#include "tests/bench/baselines/ClassicPool.h"

#include <limits>

#include "os/Text.h"
#include "tests/bench/harness/Verdict.h"

namespace easy::bench {
namespace {

ClassicPool::Route RouteFrom(const Hiredis::Reply& fields, bool isOn) {
  return {std::string(fields.At(0)), std::string(fields.At(1)), std::string(fields.At(2)), isOn};
}

ClassicPool::Route LeastLoaded(Hiredis& redis) {
  ClassicPool::Route best;
  int64_t lowest = std::numeric_limits<int64_t>::max();
  const Hiredis::Reply keys = redis.Call({"KEYS", "EasyDarwin:*"});
  for (size_t i = 0; i < keys.Size(); ++i) {
    const Hiredis::Reply fields = redis.Call({"HMGET", keys.At(i), "IP", "HTTP", "RTSP", "Load"});
    const int64_t load = ParseInteger(fields.At(3)).value_or(0);
    if (load >= lowest) continue;
    lowest = load;
    best = RouteFrom(fields, false);
  }
  return best;
}

}  // namespace

class ClassicPool::Loan {
 public:
  explicit Loan(ClassicPool& pool) : fPool(pool), fLock(pool.fMutex) {
    Require(!pool.fIdle.empty(), "the classic pool has more callers than connections");
    fRedis = pool.fIdle.front();
    pool.fIdle.pop_front();
    if (pool.fConnections.size() > 1) fLock.unlock();
  }

  ~Loan() {
    if (!fLock) fLock.lock();
    fPool.fIdle.push_back(fRedis);
  }

  Hiredis& operator*() const { return *fRedis; }
  Hiredis* operator->() const { return fRedis; }

 private:
  ClassicPool& fPool;
  std::unique_lock<std::mutex> fLock;
  Hiredis* fRedis = nullptr;
};

ClassicPool::ClassicPool(uint16_t port, size_t connections) {
  for (size_t i = 0; i < connections; ++i) fIdle.push_back(&fConnections.emplace_back(port));
}

void ClassicPool::SetDevice(const Camera& camera, std::string_view ttlSeconds) {
  const Loan redis(*this);
  const Hiredis::Reply stored = redis->Call({"HMSET", camera.deviceKey, "DeviceType", kDeviceType, "Type",
                                             kAppType, "Channel", "1", "EasyCMS", kControlNode});
  Require(stored.Text() == "OK", "HMSET answered {}", stored.Text());
  Require(redis->Call({"EXPIRE", camera.deviceKey, ttlSeconds}).Integer() == 1, "EXPIRE found no key");
}

ClassicPool::Route ClassicPool::GetAssociatedDarwin(const Camera& camera) {
  const Loan redis(*this);
  if (redis->Call({"EXISTS", camera.liveKey}).Integer() == 0) return LeastLoaded(*redis);
  std::string nodeKey = "EasyDarwin:";
  nodeKey += redis->Call({"HMGET", camera.liveKey, "EasyDarwin"}).At(0);
  return RouteFrom(redis->Call({"HMGET", nodeKey, "IP", "HTTP", "RTSP"}), true);
}

bool ClassicPool::RateLimit(std::string_view key, int64_t limit, std::string_view windowSeconds) {
  const Loan redis(*this);
  const std::optional<int64_t> left = ParseInteger(redis->Call({"GET", key}).Text());
  if (left) return *left > 0 && redis->Call({"DECR", key}).Integer() >= 0;
  return redis->Call({"SETEX", key, windowSeconds, std::to_string(limit - 1)}).Text() == "OK";
}

std::string ClassicPool::ClaimCode(std::string_view account) {
  const Loan redis(*this);
  if (redis->Call({"HEXISTS", "winners", account}).Integer() == 1) return "";
  std::string code(redis->Call({"LPOP", "codes"}).Text());
  if (!code.empty()) redis->Call({"HSET", "winners", account, code});
  return code;
}

Contest AgainstClassic(std::function<void(Turn&)> module,
                       const std::function<void(Turn&, ClassicPool&)>& classic, double target) {
  const auto with = [&classic](size_t connections) {
    return [classic, connections](Turn& turn) {
      ClassicPool pool(turn.Port(), connections);
      classic(turn, pool);
    };
  };
  return {{{kModule, std::move(module)},
           {"classic_pool", with(ClassicPool::kConnections), target},
           {"locked_connection", with(1)}}};
}

}  // namespace easy::bench
