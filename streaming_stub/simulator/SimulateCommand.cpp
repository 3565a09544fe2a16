#include "streaming_stub/simulator/SimulateCommand.h"

#include <unistd.h>

#include <algorithm>

#include "streaming_stub/device_link/SnapshotStore.h"
#include "streaming_stub/host/Listener.h"
#include "streaming_stub/host/Signals.h"
#include "streaming_stub/host/StateFolder.h"

namespace easy::stub {
namespace {

using namespace std::chrono_literals;

Result<Endpoint> FindServer(const Settings& settings, const std::string& given) {
  if (given.empty()) return FindAddress(settings.stateDir, "device_link.listen", settings.linkListen);
  Result<Endpoint> server = Endpoint::Parse(given);
  if (server.Ok()) return server;
  return Status(Status::kInvalid, "--server is not an address; " + server.GetStatus().Message());
}

// One line that is rewritten on a terminal, and a line each time elsewhere.
void ShowProgress(Fleet& fleet, bool isLast) {
  FleetStatistics& now = fleet.Statistics();
  std::string line = fmt::format("{}/{} online, {} registrations, {} heartbeats, {} commands", now.online,
                                 fleet.Size(), now.registrations, now.heartbeats, now.commands);
  if (!now.latencies.empty()) {
    const auto p99 = now.latencies.begin() + std::ssize(now.latencies) * 99 / 100;
    std::ranges::nth_element(now.latencies, p99);
    line += fmt::format(", p99 {:.1f} ms", std::chrono::duration<double, std::milli>(*p99).count());
    now.latencies.clear();
  }
  if (now.failures > 0) line += fmt::format(", {} failures", now.failures);
  if (now.online < fleet.Size() && now.failures > 0) line += fmt::format(" ({})", now.lastFailure);
  // With wrapping off, or a long line would scroll.
  if (isatty(STDOUT_FILENO) != 0 && !isLast) {
    fmt::print("\033[?7l{}\033[K\033[?7h\r", line);
  } else {
    fmt::print("{}\n", line);
  }
  std::fflush(stdout);
}

}  // namespace

Status Simulate(const Settings& settings, SimulateOptions options) {
  const Result<Endpoint> server = FindServer(settings, options.server);
  const Result<SocketAddress> address = server.Ok() ? Resolve(*server) : server.GetStatus();
  if (!address.Ok()) return address.GetStatus();
  if (!options.snapshotFile.empty()) {
    Result<std::string> picture = ReadFile(options.snapshotFile, kMaxSnapshotBytes);
    if (!picture.Ok()) return {Status::kInvalid, picture.GetStatus().Message()};
    options.fleet.snapshot = std::move(*picture);
  }
  if (options.fleet.secret.empty()) options.fleet.secret = settings.linkRules.secret;

  RaiseDescriptorLimit();
  EventThread thread;
  const Signals signals(thread, [&thread](int) { thread.Stop(); });
  Fleet fleet(thread, *address, std::move(options.fleet));
  const TimePoint end = options.duration > 0ms ? Now() + options.duration : TimePoint::max();
  FunctionTask reporter(thread, [&] {
    Now() >= end ? thread.Stop() : ShowProgress(fleet, false);
    return std::min<TimePoint>(Now() + 1s, end);
  });
  reporter.Wake();
  thread.Loop();
  ShowProgress(fleet, true);
  if (fleet.Statistics().reached == fleet.Size()) return {};
  return {
      Status::kFailed,
      fmt::format("{} of {} devices never came online at {}; {}", fleet.Size() - fleet.Statistics().reached,
                  fleet.Size(), server->ToString(),
                  fleet.Statistics().failures > 0 ? fleet.Statistics().lastFailure : "give them more time")};
}

}  // namespace easy::stub
