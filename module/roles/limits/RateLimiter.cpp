#include "module/roles/limits/RateLimiter.h"

#include "LuaScripts.h"

namespace easy {

RateLimiter::RateLimiter(Services& services)
    : fServices(services), fCounter(services.router, {lua::count_calls}, nullptr, /*repeatable=*/false) {
  services.router.Observe(*this);
  Reconfigure();
}

std::optional<RateLimiter::Verdict> RateLimiter::Recall(std::string_view key, Rule rule) {
  const TimePoint now = Now();
  const std::optional<UsedUp> known = fUsedUp.Find(key, Hash(key), now);
  if (!known || known->count < rule.limit || known->window != rule.window) return std::nullopt;
  return Verdict{.size = sizeof(Verdict),
                 .retry_after_ms = std::min(MillisecondsUntil(known->reopening, now), rule.window.count())};
}

// The window closes between the time left after we asked, and the time left after we heard.
void RateLimiter::Take(std::string key, Rule rule, TimePoint deadline,
                       std::function<void(const Verdict&)> done) {
  if (const std::optional<Verdict> refusal = Recall(key, rule)) return done(*refusal);
  Batcher::Input& input = fCounter.Join(
      key, deadline, [this, key, rule, askedAt = Now(), done = std::move(done)](const Result<Reply>& reply) {
        if (!reply.Ok()) return done({.allowed = true, .degraded = true});
        if (!reply->IsArray()) return done({.allowed = true, .remaining = reply->Integer()});
        const bool isAllowed = (*reply)[0].Integer() == 1;
        const Milliseconds left((*reply)[2].Integer());
        const Milliseconds wait = std::min(left + Milliseconds(1), rule.window);
        const uint64_t hash = Hash(key);
        fUsedUp.Store(key, hash, fUsedUp.TicketFor(hash), {(*reply)[1].Integer(), rule.window, Now() + wait},
                      askedAt + left);
        done({.allowed = isAllowed, .retry_after_ms = isAllowed ? 0 : wait.count()});
      });
  input.keys.Add(key);
  fRule.Clear();
  fRule.Add(rule.limit, rule.window.count());
  if (input.AddIfChanged(fRule)) input.args.Add(static_cast<int64_t>(input.keys.Count()));
}

void RateLimiter::Reconfigure() {
  fUsedUp.SetLimit(static_cast<size_t>(fServices.settings.cacheMegabytes) << 20);
}

}  // namespace easy
