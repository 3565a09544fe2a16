#include "module/redis/Shard.h"

#include "module/redis/Refusal.h"
#include "module/redis/ReplicatedWriter.h"

namespace easy {
namespace {

constexpr Milliseconds kProbeInterval{1000};
constexpr Milliseconds kTroubledProbeInterval{200};
constexpr Milliseconds kReconnectInterval{1000};

Peer MasterAt(const Endpoint& endpoint, const RedisOptions& options, std::string_view clientName) {
  return {.endpoint = endpoint, .clientName = clientName, .mustBeMaster = !options.sentinel.master.empty()};
}

// The value on the line "name:value" of an INFO reply.
std::string_view InfoField(std::string_view info, std::string_view lineStart) {
  const size_t start = info.find(lineStart);
  if (start == std::string_view::npos) return {};
  info.remove_prefix(start + lineStart.size());
  return info.substr(0, info.find('\r'));
}

}  // namespace

Shard::Shard(RedisContext& context, const Endpoint& endpoint, const Watchlist& watchlist, Client& client)
    : fContext(context),
      fPeer(MasterAt(endpoint, context.options, "easyredis")),
      fClient(client),
      fProber(context.thread, [this] { return Probe(); }),
      fWatcher(context, MasterAt(endpoint, context.options, "easyredis-watch"), watchlist, *this,
               [this] { fClient.OnHealthChanged(); }),
      fPool(context, fPeer, *this) {}

Shard::~Shard() = default;

void Shard::Submit(RequestPointer request) {
  fLastUsed = std::max(fLastUsed, request->deadline);
  if (!request->needsReplica) return fPool.Submit(std::move(request));
  if (!fWriter) {
    fWriter = std::make_unique<ReplicatedWriter>(fContext,
                                                 MasterAt(fPeer.endpoint, fContext.options, "easyredis-wait"),
                                                 static_cast<HandlerPool::Client&>(*this));
  }
  fWriter->Submit(std::move(request));
}

void Shard::Demote() {
  fClient.OnMisplaced();
  if (Now() - fLastReconnect < kReconnectInterval) return;
  fLastReconnect = Now();
  fPool.Reconnect();
  if (fWriter) fWriter->Handler().Reconnect();
  fWatcher.Handler().Reconnect();
}

std::string Shard::Problem() const { return fPool.IsDown() ? fPool.Trouble() : fVerdict.value_or(""); }

bool Shard::IsStarting() const { return !fVerdict || fWatcher.GetState() == Watcher::kStarting; }

void Shard::OnResult(RequestPointer request, const Result<Reply>& result) {
  if (request->pinned) return request->done(result);
  fClient.OnResult(*this, std::move(request), result);
}

void Shard::OnPoolUp(const Greeting& greeting) {
  fClient.OnGreeting(greeting);
  fWatcher.Handler().Hurry();
  if (fWriter) fWriter->Handler().Hurry();
  fNextProbe = {};
  fProber.Wake();
}

void Shard::OnPoolDown() {
  fVerdict = fPool.Trouble();
  fClient.OnMisplaced();
  fClient.OnHealthChanged();
}

void Shard::OnNotice(std::string_view message) {
  if (fClient.ListensThrough(*this)) fClient.OnNotice(message);
}

// The probe is judged as a write that needs memory, and changes nothing.
TimePoint Shard::Probe() {
  if (Now() < fNextProbe) return fNextProbe;
  if (!fSlot) return Now() + kTroubledProbeInterval;
  fNextProbe = TimePoint::max();
  Ask(Args::Of("INFO", "memory"), [this](const Result<Reply>& result) {
    if (result.Ok()) OnMemoryInfo(*result);
  });
  Args write = Args::Of("ZADD");
  write.AddJoined({fContext.options.keyPrefix, "Probe:", TagOf(*fSlot)});
  write.Add("XX", 0, "");
  Ask(std::move(write), [this](const Result<Reply>& result) { OnProbed(result); });
  return fNextProbe;
}

void Shard::Ask(Args command, ReplyCallback done) {
  fPool.Submit(std::make_unique<Request>(Request{.args = std::move(command),
                                                 .deadline = Now() + fContext.options.timeout,
                                                 .done = std::move(done),
                                                 .pinned = true}));
}

void Shard::OnProbed(const Result<Reply>& result) {
  std::string verdict = result.GetStatus().Message();
  if (result.Ok() && result->IsError()) {
    const Refusal refusal(result->Text());
    if (refusal.kind == Refusal::kNotMaster) Demote();
    if (refusal.kind == Refusal::kMoved) fClient.OnMisplaced();
    const bool redirected = refusal.kind == Refusal::kMoved || refusal.kind == Refusal::kAsk;
    if (!redirected) verdict = fPeer.Describe() + ": " + refusal.message;
  }
  if (!verdict.empty()) fClient.OnMisplaced();
  fNextProbe = Now() + (verdict.empty() ? kProbeInterval : kTroubledProbeInterval);
  fVerdict = std::move(verdict);
  fProber.Wake();
  fClient.OnHealthChanged();
}

void Shard::OnMemoryInfo(Reply info) {
  if (info.IsError()) {
    if (const Refusal refusal(info.Text()); refusal.kind == Refusal::kNeedsFixing)
      fEvictionRisk = "INFO is refused, so its eviction policy is unknown: " + refusal.message;
    return;
  }
  const std::string policy(InfoField(info.Text(), "\nmaxmemory_policy:"));
  const bool evicts =
      !policy.empty() && policy != "noeviction" && InfoField(info.Text(), "\nmaxmemory:") != "0";
  fEvictionRisk = evicts ? "its eviction policy " + policy +
                               " can drop live devices and streams; set maxmemory-policy to noeviction"
                         : "";
}

}  // namespace easy
