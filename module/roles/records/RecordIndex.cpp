#include "module/roles/records/RecordIndex.h"

#include "LuaScripts.h"

namespace easy {
namespace {

constexpr size_t kRemovalsAtOnce = 256;
constexpr Milliseconds kMaintenanceInterval{50};
constexpr Milliseconds kIdleInterval{1000};

}  // namespace

RecordIndex::RecordIndex(Services& services)
    : fServices(services),
      fKey(services.keys.DeviceIndex(services.identity.writer)),
      fRemoval({lua::index_remove}),
      fAdditions(services.router, {lua::index_add},
                 [this](Batcher::Input& input) {
                   input.keys.Add(fKey);
                   input.args.Add(Life().count(), fFence, "");
                 }),
      fMaintainer(services.thread, [this] { return Maintain(); }) {
  fAdditions.OnEachBatch([this](const Result<Reply>& result) { OnAdded(result); });
}

void RecordIndex::Add(std::string_view recordKey, TimePoint deadline, ReplyCallback done) {
  Spare(recordKey);
  fAdditions.Join(fKey, deadline, std::move(done)).args.Add("0", MemberOf(recordKey));
}

void RecordIndex::Spare(std::string_view recordKey) {
  if (const auto doomed = fDoomed.find(MemberOf(recordKey)); doomed != fDoomed.end()) fDoomed.erase(doomed);
}

void RecordIndex::Introduce(Batcher::Input& input) const {
  input.keys.Add(fKey);
  input.args.Add(fFence, std::ssize(fServices.keys.Prefix()) + std::ssize(Keys::kDevice));
}

void RecordIndex::NoteMissing() {
  if (std::exchange(fExists, false)) fServices.router.ReportLoss();
}

void RecordIndex::Remove(std::string_view recordKey) {
  if (fAbandoned) return;
  if (fDoomed.empty()) fMaintainer.Wake();
  fDoomed.emplace(MemberOf(recordKey));
}

// It still has its old TTL, which may end long before a quarter of the new one.
void RecordIndex::Reconfigure() {
  fKeptAliveAt = Now() - Life();
  fMaintainer.Wake();
}

bool RecordIndex::Drop() {
  if (!std::exchange(fDropping, true)) {
    fServices.router.Send(fKey, Args::Of("UNLINK", fKey), fServices.Deadline(),
                          [this](const Result<Reply>&) { fExists = false; });
  }
  return !fExists;
}

std::string_view RecordIndex::MemberOf(std::string_view recordKey) const {
  return fServices.keys.NameIn(recordKey, Keys::kDevice);
}

void RecordIndex::OnAdded(const Result<Reply>& result) {
  if (!result.Ok()) return;
  fKeptAliveAt = Now();
  if (!std::exchange(fExists, true)) return fMaintainer.Wake();
  if (result->Integer() == 0) fServices.router.ReportLoss();
}

TimePoint RecordIndex::Maintain() {
  if (fAbandoned) return TimePoint::max();
  const TimePoint now = Now();
  if (!fDoomed.empty() && !fRemoving) SendRemovals();
  // Keeping it alive also shows whether it has been evicted.
  if (fExists && now >= fKeptAliveAt + (fServices.router.MayEvict() ? kIdleInterval : Life() / 4)) {
    fKeptAliveAt = now;
    fAdditions.Join(fKey, now + fServices.settings.redis.timeout, [](const Result<Reply>&) {});
  }
  return now + (fDoomed.empty() ? std::min(Life() / 8, kIdleInterval) : kMaintenanceInterval);
}

void RecordIndex::SendRemovals() {
  std::vector<std::string> members(fDoomed.begin(),
                                   std::ranges::next(fDoomed.begin(), kRemovalsAtOnce, fDoomed.end()));
  Args args = Args::Of(1, fKey, fFence--);
  for (const std::string& member : members) args.Add(member);
  auto onRemoved = [this, members = std::move(members)](const Result<Reply>& result) {
    fRemoving = false;
    if (!result.Ok() || result->Integer() == 0) return;
    for (const std::string& member : members) fDoomed.erase(member);
    if (fDoomed.size() >= kRemovalsAtOnce) fMaintainer.Wake();
  };
  fRemoving = true;
  fServices.router.Send(fRemoval, fKey, std::move(args), fServices.Deadline(), std::move(onRemoved));
}

}  // namespace easy
