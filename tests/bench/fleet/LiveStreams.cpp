#include "tests/bench/fleet/LiveStreams.h"

#include <future>

#include "tests/bench/fleet/Keys.h"

namespace easy::bench {

LiveStreams::LiveStreams(Turn& turn, const Fleet& fleet) : fTurn(turn), fFleet(fleet) {
  WriteMediaServers(turn.Port(), fleet);
  WriteStreams(turn.Port(), fleet);
}

void LiveStreams::RaceHot(const Driver& driver) {
  constexpr size_t kEndless = size_t{1} << 40;
  // A client that cannot manage a lap in this time has no cache to fill.
  driver({.count = fFleet.Size(), .limit = Milliseconds(400)});

  std::packaged_task<void(std::stop_token)> refresh(
      [this](const std::stop_token& stop) { RefreshStreams(fTurn.Port(), fFleet, stop); });
  std::future<void> refreshed = refresh.get_future();
  std::jthread mediaServers(std::move(refresh));
  fTurn.Race(driver, kEndless);
  mediaServers.request_stop();
  refreshed.get();
}

void AwaitMediaServers(test::LoadedModule& module, const Fleet& fleet) {
  test::Await("the module to find the media servers",
              [&] { return module.ListMediaNodes()->size() == fleet.Servers().size(); });
}

}  // namespace easy::bench
