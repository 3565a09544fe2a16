#include "module/redis/SentinelDiscovery.h"

#include <fmt/format.h>

#include <algorithm>

#include "module/redis/EasyRedisHandler.h"
#include "module/redis/Refusal.h"

namespace easy {
namespace {

constexpr Milliseconds kPollInterval{1000};
constexpr Milliseconds kUrgentPollInterval{200};
// A Sentinel that falls silent keeps its vote this long, or those that lag would take us back.
constexpr Milliseconds kAnswerLife{10000};

}  // namespace

// One Sentinel and its latest answer. A link that subscribes can ask nothing, so there are two.
class SentinelDiscovery::Sentinel final : private EasyRedisHandler::Owner {
 public:
  Sentinel(SentinelDiscovery& discovery, RedisContext& context, const Peer& peer)
      : fDiscovery(discovery),
        fName(context.options.sentinel.master),
        fAsker(EasyRedisHandler::Start(context, peer, *this)),
        fSubscriber(EasyRedisHandler::Start(context, peer, *this)) {}

  // During a failover, only the second question gives the new address.
  void Ask() {
    if (!fAsker->IsOpen() || fAsker->IsOverdue()) return;
    fAsker->Send(Args::Of("SENTINEL", "MASTER", fName), [this](const Result<Reply>& result) {
      fEpochHeard = result.Ok() ? result->Field("config-epoch").Integer() : 0;
    });
    fAsker->Send(Args::Of("SENTINEL", "GET-MASTER-ADDR-BY-NAME", fName), [this](const Result<Reply>& result) {
      if (result.Ok()) OnAddress(*result);
    });
  }

  Endpoint master;
  int64_t epoch = 0;
  TimePoint answeredAt;
  std::string trouble;

 private:
  void OnAddress(Reply reply) {
    const int64_t port = reply[1].Integer();
    if (port < 1 || port > UINT16_MAX) {
      trouble = fAsker->GetPeer().Describe() + ": " +
                (reply.IsError() ? Refusal(reply.Text()).message
                                 : "it knows no master named \"" + fName + "\"; check redis.sentinel.master");
      return;
    }
    master = {std::string(reply[0].Text()), static_cast<uint16_t>(port)};
    epoch = fEpochHeard;
    answeredAt = Now();
    trouble.clear();
    fDiscovery.Elect();
  }

  void OnOpen(EasyRedisHandler& handler) override {
    if (&handler == fAsker.get()) return Ask();
    handler.Subscribe("+switch-master", [](const Result<Reply>&) {});  // if refused, polling remains
  }

  void OnClosed(EasyRedisHandler& handler, const std::string& cause, bool /*wasOpen*/) override {
    if (&handler == fAsker.get()) trouble = cause;
  }

  void OnMessage(std::string_view /*channel*/, Reply /*message*/) override { Ask(); }

  SentinelDiscovery& fDiscovery;
  const std::string fName;
  int64_t fEpochHeard = 0;
  EasyRedisHandler::Pointer fAsker;
  EasyRedisHandler::Pointer fSubscriber;
};

SentinelDiscovery::SentinelDiscovery(RedisContext& context, Listener listener)
    : fListener(std::move(listener)), fPoller(context.thread, [this] { return Poll(); }) {
  for (const Endpoint& address : context.options.sentinel.addresses) {
    fSentinels.emplace_back(
        *this, context, Peer{.endpoint = address, .clientName = "easyredis-topology", .isSentinel = true});
  }
  fPoller.Wake();
}

SentinelDiscovery::~SentinelDiscovery() = default;

void SentinelDiscovery::Refresh() {
  fNextPoll = fLastPoll + kUrgentPollInterval;
  fPoller.Wake();
}

std::string SentinelDiscovery::Trouble() const {
  std::vector<std::string_view> troubles;
  for (const Sentinel& sentinel : fSentinels) {
    if (sentinel.trouble.empty()) return {};
    troubles.push_back(sentinel.trouble);
  }
  return fmt::format("no Sentinel names the master: {}", fmt::join(troubles, "; "));
}

void SentinelDiscovery::AddWarnings(std::set<std::string>& warnings) const {
  for (const Sentinel& sentinel : fSentinels) {
    if (!sentinel.trouble.empty()) warnings.insert(sentinel.trouble);
  }
}

TimePoint SentinelDiscovery::Poll() {
  if (Now() < fNextPoll) return fNextPoll;
  for (Sentinel& sentinel : fSentinels) sentinel.Ask();
  fLastPoll = Now();
  return fNextPoll = fLastPoll + kPollInterval;
}

// The highest epoch wins; between equals, the master that we have.
void SentinelDiscovery::Elect() {
  const auto rank = [this](const Sentinel& sentinel) {
    return std::tuple(!sentinel.master.host.empty() && Now() - sentinel.answeredAt < kAnswerLife,
                      sentinel.epoch, sentinel.master == fMaster);
  };
  const Endpoint& elected = std::ranges::max_element(fSentinels, {}, rank)->master;
  if (std::exchange(fMaster, elected) != elected) fListener({{.master = elected}});
}

}  // namespace easy
