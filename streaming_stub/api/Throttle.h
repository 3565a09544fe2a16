#pragma once

#include "streaming_stub/host/Module.h"

namespace easy::stub {

// The host's own rate limits, which hold over all nodes. Configure it and ask on the event thread.
class Throttle {
 public:
  // Given 0 to go on, or else the seconds for a Retry-After header. It runs on any thread.
  using Verdict = std::function<void(int64_t retryAfter)>;

  explicit Throttle(const Module& module) : fModule(module) {}

  void Configure(const RateLimits& limits) { fLimits = limits; }

  // Ask only once a credential has proved wrong, so that a right one is never locked out by its neighbours.
  void OnFailedAuthentication(std::string_view address, Verdict done) const;
  void OnTokenRequest(std::string_view viewer, Verdict done) const;

 private:
  void Count(const std::string& key, int64_t perMinute, Verdict done) const;

  const Module& fModule;
  RateLimits fLimits;
};

}  // namespace easy::stub
