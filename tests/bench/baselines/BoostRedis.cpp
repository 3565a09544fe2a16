#include "tests/bench/baselines/BoostRedis.h"

#include <boost/redis/connection.hpp>
#include <boost/redis/src.hpp>
#include <deque>

namespace easy::bench {
namespace {

namespace asio = boost::asio;
namespace redis = boost::redis;
using boost::system::error_code;

struct Slot final : BoostRequest {
  explicit Slot(asio::io_context& loop) : timer(loop) {}
  void Push(std::initializer_list<std::string_view> command) override {
    request.push_range(*command.begin(), command.begin() + 1, command.end());
  }

  redis::request request;
  redis::generic_flat_response response;
  asio::steady_timer timer;
  size_t index = 0;
  TimePoint began;  // zero unless sampled
};

class Client {
 public:
  Client(uint16_t port, Exchanges exchanges) : fExchanges(std::move(exchanges)) {
    redis::config config;
    config.addr.port = std::to_string(port);
    config.read_buffer_append_size = 64 * 1024;
    fConnection.async_run(config, [](error_code) {});
    for (size_t i = 0; i < kInFlight; ++i) fSlots.emplace_back(fLoop);
  }

  Tally Run(const Plan& plan) {
    fPlan = plan;
    fStart = Now();
    fNext = plan.first;
    fBusy = fSlots.size();
    for (Slot& slot : fSlots) Continue(slot);
    fLoop.restart();
    fLoop.run_for(plan.limit + std::chrono::seconds(10));
    Require(fBusy == 0, "Boost.Redis left {} operations unanswered", fBusy);
    return {fNext - plan.first, std::exchange(fLatencies, {})};
  }

 private:
  void Continue(Slot& slot) {
    if (fNext >= fPlan.End()) {
      if (--fBusy == 0) fLoop.stop();
      return;
    }
    slot.index = fNext++;
    if (fPlan.perSecond == 0) return Send(slot);
    slot.timer.expires_at(fPlan.Due(fStart, slot.index));
    slot.timer.async_wait([this, &slot](error_code) { Send(slot); });
  }

  void Send(Slot& slot) {
    slot.began = slot.index % kSampleEvery == 0 ? Now() : TimePoint();
    if (slot.began > fStart + fPlan.limit) fPlan.count = 0;
    slot.request.clear();
    slot.response->clear();
    fExchanges.write(slot.index, slot);
    fConnection.async_exec(slot.request, slot.response,
                           [this, &slot](error_code error, size_t) { Finish(slot, error); });
  }

  void Finish(Slot& slot, error_code error) {
    if (slot.began != TimePoint()) fLatencies.push_back(Now() - slot.began);
    if (error) throw boost::system::system_error(error);
    if (slot.response.has_error()) throw std::runtime_error(slot.response.error().diagnostic);
    fScalars.clear();
    for (const redis::resp3::node_view& node : *slot.response) {
      if (!redis::resp3::is_aggregate(node.data_type)) fScalars.push_back(node.value);
    }
    Require(fExchanges.isRight(slot.index, fScalars), "operation {} got a wrong answer", slot.index);
    Continue(slot);
  }

  Exchanges fExchanges;
  asio::io_context fLoop{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE_IO};
  std::deque<Slot> fSlots;
  redis::basic_connection<asio::io_context::executor_type> fConnection{
      fLoop, redis::logger(redis::logger::level::disabled)};
  Plan fPlan;
  TimePoint fStart;
  size_t fNext = 0;
  size_t fBusy = 0;
  std::vector<std::string_view> fScalars;
  std::vector<std::chrono::nanoseconds> fLatencies;
};

}  // namespace

Driver OnBoostRedis(uint16_t port, Exchanges exchanges) {
  const auto client = std::make_shared<Client>(port, std::move(exchanges));
  return [client](const Plan& plan) { return client->Run(plan); };
}

}  // namespace easy::bench
