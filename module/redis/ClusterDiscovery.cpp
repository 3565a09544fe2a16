#include "module/redis/ClusterDiscovery.h"

#include <algorithm>

#include "module/redis/Refusal.h"

namespace easy {
namespace {

constexpr Milliseconds kShortestInterval{550};
constexpr Milliseconds kLongestInterval{5000};

// A member that does not know its own address leaves the host out.
Endpoint MemberOf(Reply node, const Endpoint& asked) {
  const std::string_view host = node[0].Text();
  return {host.empty() || host == "?" ? asked.host : std::string(host),
          static_cast<uint16_t>(node[1].Integer())};
}

}  // namespace

ClusterDiscovery::ClusterDiscovery(RedisContext& context, Listener listener)
    : fContext(context),
      fListener(std::move(listener)),
      fMembers{context.options.endpoint},
      fAsker(context.thread, [this] { return AskNext(); }) {
  fAsker.Wake();
}

void ClusterDiscovery::Refresh() {
  if (!std::exchange(fDoubted, true)) fAsker.Wake();
}

TimePoint ClusterDiscovery::AskNext() {
  if (fAsking) return TimePoint::max();
  fHandler.reset();
  if (const TimePoint due = fDoubted ? fEarliest : fLatest; Now() < due) return due;
  fDoubted = false;
  fAsking = true;
  const Endpoint& member = fMembers[fTurn++ % fMembers.size()];
  fHandler =
      EasyRedisHandler::Start(fContext, {.endpoint = member, .clientName = "easyredis-topology"}, *this);
  return TimePoint::max();
}

void ClusterDiscovery::OnOpen(EasyRedisHandler& handler) {
  fUnreachable = 0;
  const Peer& peer = handler.GetPeer();
  if (!handler.GetGreeting().isCluster && peer.endpoint == fContext.options.endpoint) {
    fListener({{.master = peer.endpoint}});  // a single server has taken the Cluster's place
    return Rest(kShortestInterval);
  }
  handler.Send(Args::Of("CLUSTER", "SLOTS"), [this, &peer](const Result<Reply>& result) {
    Rest(kShortestInterval);
    if (!result.Ok()) return Refresh();
    fTrouble = result->IsError() ? peer.Describe() + ": " + Refusal(result->Text()).message : "";
    OnSlots(*result, peer.endpoint);
  });
}

void ClusterDiscovery::OnClosed(EasyRedisHandler& /*handler*/, const std::string& /*cause*/, bool wasOpen) {
  if (wasOpen) return;
  fDoubted = true;
  Rest(++fUnreachable % fMembers.size() == 0 ? kShortestInterval : Milliseconds(0));
}

void ClusterDiscovery::OnSlots(Reply slots, const Endpoint& asked) {
  std::vector<SlotRange> ranges;
  std::vector<Endpoint> members{fContext.options.endpoint};
  for (size_t index = 0; index < slots.Size(); ++index) {
    const Reply range = slots[index];
    if (range[2][1].Integer() <= 0) continue;
    ranges.push_back({MemberOf(range[2], asked), static_cast<size_t>(range[0].Integer()),
                      static_cast<size_t>(range[1].Integer())});
    for (size_t node = 2; node < range.Size(); ++node) {
      Endpoint member = MemberOf(range[node], asked);
      if (std::ranges::find(members, member) == members.end()) members.push_back(std::move(member));
    }
  }
  if (ranges.empty()) return Refresh();
  fMembers = std::move(members);
  fListener(ranges);
}

void ClusterDiscovery::Rest(Milliseconds pause) {
  fAsking = false;
  fEarliest = Now() + pause;
  fLatest = Now() + kLongestInterval;
  fAsker.Wake();
}

}  // namespace easy
