#include "module/roles/events/Sweeper.h"

#include "module/core/Gather.h"
#include "module/roles/NameRange.h"

namespace easy {
namespace {

constexpr int64_t kPageSize = 256;

}  // namespace

void Sweeper::Sweep(const std::vector<Run>& runs) {
  std::erase_if(fRuns, [&runs](const auto& entry) {
    return !entry.second.isBusy && std::ranges::find(runs, entry.first, &Run::writer) == runs.end();
  });
  for (const Run& run : runs) {
    Progress& progress = fRuns.try_emplace(run.writer, Progress{run}).first->second;
    if (!progress.isBusy) Step(progress);
  }
}

void Sweeper::Step(Progress& progress) {
  progress.isBusy = progress.run.isOver();
  if (!progress.isBusy) return;
  const TimePoint deadline = fServices.Deadline();
  if (!progress.page.empty()) return SweepPage(progress, deadline);
  ReadPage(progress, fServices.keys.DeviceIndex(progress.run.writer), deadline);
}

// Left to expire, a large index would hold Redis up while it is freed.
void Sweeper::ReadPage(Progress& progress, const std::string& index, TimePoint deadline) {
  Router& router = fServices.router;
  router.Send(index,
              Args::Of("ZRANGE", index, NameRange("", progress.cursor), "BYLEX", "LIMIT", 0, kPageSize),
              deadline, [=, this, &progress, &router](const Result<Reply>& serials) {
                progress.isBusy = false;
                if (!serials.Ok()) return;
                for (size_t at = 0; at < serials->Size(); ++at) progress.page.emplace((*serials)[at].Text());
                if (!progress.page.empty()) {
                  progress.cursor = *progress.page.rbegin();
                  return Step(progress);
                }
                router.Send(index, Args::Of("UNLINK", index), deadline, [](const Result<Reply>&) {});
                progress.run.onSwept();
              });
}

void Sweeper::SweepPage(Progress& progress, TimePoint deadline) {
  const Gather page(progress.page.size(), [this, &progress](const Status& status) {
    progress.isBusy = status.Ok();
    if (status.Ok()) Step(progress);
  });
  const Run& run = progress.run;
  for (const std::string& serial : progress.page) {
    fDevices.Lapse(fServices.keys.Device(serial), run.writer, run.node, fServices.settings.deviceTtl,
                   deadline, [this, &progress, &run, serial, page](const Result<Reply>& isOursToTell) {
                     if (isOursToTell.Ok()) progress.page.erase(serial);
                     if (isOursToTell.Ok() && isOursToTell->Integer() == 1) {
                       fEvents.Tell({.type = Event::kDeviceOffline, .serial = serial, .node = run.node});
                     }
                     page.Arrive(isOursToTell.GetStatus());
                   });
  }
}

}  // namespace easy
