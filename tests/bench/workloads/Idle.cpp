// A server that nobody calls.
#include "tests/bench/fleet/MockNode.h"
#include "tests/bench/harness/Bench.h"
#include "tests/bench/harness/Usage.h"

namespace easy::bench {

using namespace std::chrono_literals;

void Idle(Bench& bench) {
  constexpr double kMostPercent = 0.5;
  const MockNode node;
  const auto watch = [&bench](const std::string& name, const std::string& hostSettings) {
    test::RedisServer redis;
    HttpServer server(test::RedisYaml(redis.Url()), hostSettings);
    std::this_thread::sleep_for(2s);
    const Milliseconds length = bench.Asked().Length(20s, 5s);
    const Microseconds before = CpuTime(server.Process().Pid());
    std::this_thread::sleep_for(length);
    bench.Observe(name, 100 * (CpuTime(server.Process().Pid()) - before) / length, "% of a core",
                  kMostPercent);
  };
  watch("alone", "");
  watch("polling a media node with 50 streams", node.Settings());
}

}  // namespace easy::bench
