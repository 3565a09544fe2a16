#include "module/roles/health/HealthWorker.h"

#include <fmt/core.h>

#include <span>

#include "LuaScripts.h"
#include "module/roles/health/SiteHealth.h"

namespace easy {
namespace {

constexpr int64_t kMaxQueued = 10'000;
constexpr int64_t kMaxAlertedSites = 10'000;
constexpr int64_t kChecksAtOnce = 8;
constexpr size_t kCamerasAtOnce = 256;
constexpr Milliseconds kFindingsLife = std::chrono::days(1);
// While the queue holds others' checks, or tracking would not tell of new ones.
constexpr Milliseconds kPoll{1000};
// What finish_check.lua gives.
enum Ending { kOutdated, kStored, kOvertaken };

}  // namespace

// One check at work, which its requests keep alive. After a failure it is left for a takeover.
class HealthWorker::Inspection : public std::enable_shared_from_this<Inspection> {
 public:
  Inspection(HealthWorker& worker, std::string_view id, HealthCheck check, int64_t now, Gather ended)
      : fWorker(worker),
        fServices(worker.fServices),
        fId(id),
        fCheck(std::move(check)),
        fKey(fServices.keys.SiteHealth(fCheck.site)),
        fNow(now),
        fEnded(std::move(ended)) {}

  void Start() { fWorker.fNodes.WhenFresh(fServices.Deadline(), ThenLook()); }

 private:
  StatusCallback ThenLook() {
    return [self = shared_from_this()](const Status& status) {
      status.Ok() ? self->Look() : self->fEnded.Arrive(status);
    };
  }

  // A device is read once for all its channels, which lie together.
  void Look() {
    std::vector<Sighting>& cameras = fCheck.cameras;
    if (fSeen == cameras.size()) return Remember();
    const std::span<Sighting> some =
        std::span(cameras).subspan(fSeen, std::min(kCamerasAtOnce, cameras.size() - fSeen));
    fSeen += some.size();
    const Gather looks(2 * some.size(), ThenLook());
    const TimePoint deadline = fServices.Deadline();
    for (auto first = some.begin(); first != some.end();) {
      const auto last =
          std::find_if(first, some.end(), [&](auto& other) { return other.serial != first->serial; });
      LookAtDevice({std::exchange(first, last), last}, deadline, looks);
    }
    for (Sighting& camera : some) LookAtStream(camera, deadline, looks);
  }

  void LookAtDevice(std::span<Sighting> cameras, TimePoint deadline, const Gather& looks) {
    const auto see = [cameras, looks](const Result<DeviceRegistry::Online>& found) {
      std::vector<Easy_Channel> channels;
      const Easy_Device device = found.Ok() ? found->record.Describe(channels) : Easy_Device{};
      std::ranges::sort(channels, {}, &Easy_Channel::channel);
      for (Sighting& camera : cameras) {
        const auto own = std::ranges::lower_bound(channels, camera.channel, {}, &Easy_Channel::channel);
        if (found.Ok()) camera.session = Hash(View(device.session), Hash(View(device.node)));
        camera.isChannelOnline =
            channels.empty() || (own != channels.end() && own->channel == camera.channel && own->online);
        looks.Arrive(found.GetStatus().GetCode() == Status::kNotFound ? Status() : found.GetStatus());
      }
    };
    if (std::ranges::all_of(cameras, &Sighting::isPulled)) return see(Status(Status::kNotFound, ""));
    fWorker.fDevices.Find(cameras[0].serial, deadline, see);
  }

  // A stream that is not live has been asked for if a node is reserved for it.
  void LookAtStream(Sighting& camera, TimePoint deadline, const Gather& looks) {
    const std::string live = fServices.keys.Live(camera.serial, camera.channel);
    fWorker.fStreams.ReadWhole(
        live, deadline, [this, &camera, live, deadline, looks](const Result<Reply>& stream) {
          if (!stream.Ok()) return looks.Arrive(stream.GetStatus());
          if (fWorker.fNodes.FindMediaNode((*stream)[0].Text()) != nullptr) {
            camera.stream = (*stream)[2].Text() == "0" ? Sighting::kSilent : Sighting::kFlowing;
            return looks.Arrive({});
          }
          const std::string reservation = fServices.keys.Reservation(live);
          fServices.router.Send(
              reservation, Args::Of("PTTL", reservation), deadline,
              [&camera, ttl = fServices.settings.reservationTtl, looks](const Result<Reply>& left) {
                if (left.Ok() && left->Integer() > 0) {
                  camera.stream = Sighting::kAskedFor;
                  camera.askedFor = ttl - std::min(ttl, Milliseconds(left->Integer()));
                }
                looks.Arrive(left.GetStatus());
              });
        });
  }

  void Remember() {
    fServices.router.Send(fKey, Args::Of("HMGET", fKey, "Memory", "Check"), fServices.Deadline(),
                          [self = shared_from_this()](const Result<Reply>& memory) {
                            memory.Ok() ? self->Store(SiteHealth((*memory)[0].Text()), (*memory)[1].Text())
                                        : self->fEnded.Arrive(memory.GetStatus());
                          });
  }

  void Store(const SiteHealth& before, std::string_view checkBefore) {
    const HealthSettings& rules = fServices.settings.health;
    const SiteHealth health = before.Next(fCheck.cameras, fNow, rules);
    fServices.router.Send(
        fWorker.fFinisher, fKey,
        Args::Of(3, fWorker.fQueue, fKey, fServices.keys.AlertedSites(), rules.maxAge.count(), fId,
                 fCheck.site, kFindingsLife.count(), fNow, health.EncodeAlerts(), health.EncodeMemory(),
                 kMaxAlertedSites, checkBefore),
        fServices.Deadline(),
        [self = shared_from_this(), raised = health.AlertsNotIn(before),
         cleared = before.AlertsNotIn(health)](const Result<Reply>& stored) {
          if (stored.Ok() && stored->Integer() == kOvertaken) return self->Remember();
          if (stored.Ok() && stored->Integer() == kStored) {
            self->Tell(Event::kAlertCleared, cleared);
            self->Tell(Event::kAlertRaised, raised);
          }
          self->fEnded.Arrive(stored.GetStatus());
        });
  }

  void Tell(Event::Type type, const std::vector<SiteHealth::Fault>& faults) const {
    for (const auto& [serial, channel, kind] : faults) {
      fWorker.fEvents.Tell(
          {.type = type, .serial = serial, .channel = channel, .site = fCheck.site, .kind = kind});
    }
    if (type != Event::kAlertRaised || faults.empty()) return;
    fServices.log(LogLevel::kInfo, fmt::format("new health alerts at the site {}: {}; see ListAlerts",
                                               fCheck.site, faults.size()));
  }

  HealthWorker& fWorker;
  Services& fServices;
  const std::string fId;
  HealthCheck fCheck;
  const std::string fKey;
  const int64_t fNow;  // on Redis's clock
  const Gather fEnded;
  size_t fSeen = 0;
};

HealthWorker::HealthWorker(Services& services, DeviceRegistry& devices, StreamRegistry& streams,
                           NodeTable& nodes, EventLog& events)
    : fServices(services),
      fDevices(devices),
      fStreams(streams),
      fNodes(nodes),
      fEvents(events),
      fQueue(services.keys.HealthChecks()),
      fQueuer({lua::clock, lua::checks, lua::queue_check}),
      fTaker({lua::clock, lua::checks, lua::take_checks}),
      fFinisher({lua::clock, lua::checks, lua::finish_check}),
      fNextLook(Now() + kPoll),
      fLooker(services.thread, [this] { return Look(); }) {
  services.router.Observe(*this);
  fLooker.Wake();
}

// A check that is queued twice does no harm.
void HealthWorker::Queue(const Easy_CheckHealth_Params& check, TimePoint deadline, StatusCallback done) {
  fServices.router.Send(
      fQueuer, fQueue,
      Args::Of(1, fQueue, fServices.settings.health.maxAge.count(), kMaxQueued, HealthCheck::Encode(check)),
      deadline, [this, done = std::move(done)](const Result<Reply>& queued) {
        LookAt(TimePoint());
        if (!queued.Ok() || queued->Integer() == 1) return done(queued.GetStatus());
        done({Status::kNotSent,
              fmt::format("{} health checks are waiting already; try again later", kMaxQueued)});
      });
}

void HealthWorker::OnKeyChanged(std::string_view key) {
  if (key == fQueue) LookAt(TimePoint());
}

void HealthWorker::LookAt(TimePoint when) {
  fNextLook = std::min(fNextLook, when);
  fLooker.Wake();
}

TimePoint HealthWorker::Look() {
  if (fIsBusy || fIsStopped) return TimePoint::max();
  if (Now() < fNextLook) return fNextLook;
  fNextLook = TimePoint::max();
  fIsBusy = true;
  fServices.router.Send(fQueue, Args::Of("XLEN", fQueue), fServices.Deadline(),
                        [this](const Result<Reply>& length) {
                          length.Ok() && length->Integer() > 0 ? Take() : Rest(!length.Ok());
                        });
  return TimePoint::max();
}

// A check in a format of a later version is left to a worker that knows it.
void HealthWorker::Take() {
  if (fIsStopped) return;
  const HealthSettings& rules = fServices.settings.health;
  fServices.router.Send(
      fTaker, fQueue, Args::Of(1, fQueue, rules.maxAge.count(), rules.takeover.count(), kChecksAtOnce),
      fServices.Deadline(), [this](const Result<Reply>& reply) {
        if (!reply.Ok() || (*reply)[2].Size() == 0) return Rest(!reply.Ok() || (*reply)[1].Integer() > 0);
        const Reply entries = (*reply)[2];
        const Gather ended(entries.Size(),
                           [this](const Status& status) { status.Ok() ? Take() : Rest(true); });
        for (size_t index = 0; index < entries.Size(); ++index) {
          if (std::optional<HealthCheck> check =
                  HealthCheck::Decode(entries[index][1].Field("Check").Text())) {
            std::make_shared<Inspection>(*this, entries[index][0].Text(), std::move(*check),
                                         (*reply)[0].Integer(), ended)
                ->Start();
          } else {
            ended.Arrive({});
          }
        }
      });
}

void HealthWorker::Rest(bool mayHaveWork) {
  fIsBusy = false;
  LookAt(mayHaveWork || !fServices.router.IsTracking() ? Now() + kPoll : TimePoint::max());
}

}  // namespace easy
