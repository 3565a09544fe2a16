#include "module/roles/health/SitePatrol.h"

#include "module/core/Cameras.h"
#include "module/roles/Catalogue.h"

namespace easy {

SitePatrol::SitePatrol(Services& services)
    : fServices(services), fTimer(services.thread, [this] { return QueueChecks(); }) {
  fTimer.Wake();
}

// A site that has left the catalogue gets one check of nothing, which clears its alerts.
TimePoint SitePatrol::QueueChecks() {
  const Milliseconds interval = fServices.settings.health.interval;
  if (Now() < fLastRound + interval) return fLastRound + interval;
  fLastRound = Now();
  std::set<std::string> gone = std::exchange(fSites, {});
  for (const auto& [name, site] : fServices.settings.cameras->AllSites()) {
    fSites.insert(name);
    gone.erase(name);
    std::vector<Easy_ExpectedCamera> cameras;
    for (const Camera* camera : site.cameras) {
      cameras.push_back({Text(camera->serial), camera->channel, camera->IsPulled()});
    }
    // A little under the interval, or a round that comes a moment early would be skipped.
    Queue({.site = Text(name),
           .cameras = List(cameras),
           .closed = !site.hours.IsOpen(),
           .every_ms = interval.count() * 9 / 10});
  }
  for (const std::string& name : gone) Queue({.site = Text(name)});
  return fLastRound + interval;
}

// Trouble with Redis is told of elsewhere.
void SitePatrol::Queue(Easy_CheckHealth_Params check) {
  const Easy_Completion complain = [](void* services, const Easy_Outcome* outcome) {
    if (outcome->error != QTSS_BadArgument && outcome->error != QTSS_NotEnoughSpace) return;
    static_cast<Services*>(services)->log(
        LogLevel::kWarning, std::string("a site cannot be checked: ").append(View(outcome->message)));
  };
  check.size = sizeof check;
  fServices.dispatcher.Dispatch(kCheckHealthRole, &check, {complain, &fServices});
}

}  // namespace easy
