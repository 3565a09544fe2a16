#pragma once

#include "module/core/LocalCache.h"
#include "module/roles/Services.h"

namespace easy {

// A cache of one family of tracked keys, which follows what Redis tells of them and is bypassed while it
// tells nothing. Find() is for any thread, and all else for the event thread.
template <typename Value>
class TrackedCache final : private RedisObserver {
 public:
  using Ticket = typename LocalCache<Value>::Ticket;

  TrackedCache(Services& services, std::string_view family)
      : fServices(services), fPrefix(services.keys.Of(family, "")) {
    services.router.Observe(*this);
    Reconfigure();
  }

  std::optional<Value> Find(std::string_view key, uint64_t hash, TimePoint now = Now()) {
    return fServices.router.IsTracking() ? fCache.Find(key, hash, now) : std::nullopt;
  }
  Ticket TicketFor(uint64_t hash) const { return fCache.TicketFor(hash); }
  // Entries end by themselves, since Redis can be seconds late in telling of an expiry.
  void Store(std::string_view key, uint64_t hash, Ticket ticket, Value value, TimePoint expiry,
             size_t valueBytes = 0) {
    fCache.Store(key, hash, ticket, std::move(value), std::min(expiry, Now() + kLongestCached), valueBytes);
  }
  void Evict(uint64_t hash) { fCache.Evict(hash); }
  int64_t Bytes() const { return fCache.Bytes(); }
  void Reconfigure() { fCache.SetLimit(static_cast<size_t>(fServices.settings.cacheMegabytes) << 20); }

 private:
  // Bounds the harm of a change that tracking cannot show, such as SWAPDB.
  static constexpr Milliseconds kLongestCached{60'000};

  void OnKeyChanged(std::string_view key) override {
    if (key.starts_with(fPrefix)) Evict(Hash(key));
  }
  void OnForgotten() override { fCache.Clear(); }

  Services& fServices;
  const std::string fPrefix;
  LocalCache<Value> fCache;
};

}  // namespace easy
