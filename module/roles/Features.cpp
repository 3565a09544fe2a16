#include "module/roles/Features.h"

namespace easy {

std::vector<std::string> Features::Reconfigure(const Settings& next) {
  if (next.deviceTtl != settings.deviceTtl) devices.GetLedger().RouseAll();
  std::vector<std::string> needRestart = settings.Adopt(next);
  router.Reconfigure();
  dispatcher.Reconfigure(settings);
  access.Reconfigure();
  devices.Index().Reconfigure();
  streams.Reconfigure();
  limiter.Reconfigure();
  pages.Reconfigure();
  patrol.Reconfigure();
  wideRecords.Reconfigure();
  return needRestart;
}

// Our nodes need only this node's key to go. The devices' records are deleted for old servers' sake.
void Features::Withdraw(TimePoint until) {
  rollCall.Stop();
  health.Stop();
  statistics.Stop();
  rounds.keeper.Resign();
  nodeRegistry.OwnLedger().Withdraw(until);
  devices.Withdraw(until);
}

bool Features::HasWithdrawn() {
  if (!rounds.HasWithdrawn()) return false;
  return devices.HasWithdrawn() && nodeRegistry.OwnLedger().IsSettled() && events.IsSettled() &&
         !statistics.IsFlushing();
}

void Features::Disconnect() {
  rounds.Close();
  commands.Close();
  router.Close();
  events.Close();
  pages.Close();
}

}  // namespace easy
