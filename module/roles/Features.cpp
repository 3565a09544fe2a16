#include "module/roles/Features.h"

namespace easy {

std::vector<std::string> Features::Reconfigure(const Settings& next) {
  if (next.deviceTtl != settings.deviceTtl) devices.GetLedger().RouseAll();
  std::vector<std::string> needRestart = settings.Adopt(next);
  router.Reconfigure();
  dispatcher.Reconfigure(settings);
  devices.Index().Reconfigure();
  streams.Reconfigure();
  return needRestart;
}

// Our nodes need only this node's key to go. The devices' records are deleted for old servers' sake.
void Features::Withdraw() {
  nodeRegistry.OwnLedger().Withdraw();
  devices.Index().Drop();
  devices.GetLedger().Withdraw();
}

bool Features::HasWithdrawn() {
  return nodeRegistry.OwnLedger().IsSettled() && devices.GetLedger().IsSettled() &&
         !devices.Index().IsDropping();
}

void Features::Disconnect() {
  commands.Close();
  router.Close();
}

}  // namespace easy
