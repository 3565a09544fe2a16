#include "module/roles/Catalogue.h"
#include "module/roles/Features.h"
#include "module/roles/health/SiteHealth.h"

namespace easy {
namespace {

constexpr int64_t kMaxCameras = 16'384;
constexpr int64_t kMaxSiteBytes = 128;
constexpr size_t kSitesOfAPage = 32;

constexpr Easy_Field kCameraFields[] = {
    kSerialField<Easy_ExpectedCamera>, kChannelField<Easy_ExpectedCamera>,
    EASY_FIELD(Easy_ExpectedCamera, pulled, "A media node fetches its stream, so no device registers for it"),
    EASY_FIELD(Easy_ExpectedCamera, always_on,
               "Its stream should be live even when nobody has asked for it")};
constexpr Easy_Shape kCameraShape = ShapeOf<Easy_ExpectedCamera>(kCameraFields);

class CheckHealth final : public RoleCall<Easy_CheckHealth_Params> {
 public:
  using RoleCall::RoleCall;
  static constexpr Easy_Field kParams[] = {
      EASY_FIELD(Params, site, "The site's name").FreeName(kMaxSiteBytes),
      EASY_FIELD(Params, cameras, "All that it should have").Items(kCameraShape).Range(0, kMaxCameras),
      EASY_FIELD(Params, closed, "It is outside its opening hours, when nothing is a fault"),
      EASY_FIELD(Params, every_ms,
                 "Queue nothing if any node has queued a check of the site within this time")
          .Range(1, Milliseconds(std::chrono::days(1)).count())};
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Easy_CheckHealth_Result, queued, "False when every_ms has not passed")};

  void Run() override {
    if (GetParams().every_ms == 0) return Queue();
    fFeatures.limiter.Take(fFeatures.keys.OwnRate("Health:", View(GetParams().site)),
                           {1, Milliseconds(GetParams().every_ms)}, Deadline(),
                           [this](const RateLimiter::Verdict& verdict) {
                             verdict.allowed ? Queue() : Finish(Easy_CheckHealth_Result{.queued = false});
                           });
  }

 private:
  void Queue() {
    fFeatures.health.Queue(GetParams(), Deadline(), [this](const Status& status) {
      status.Ok() ? Finish(Easy_CheckHealth_Result{.queued = true}) : End(status);
    });
  }
};

constexpr Easy_Field kAlertFields[] = {
    EASY_FIELD(Easy_Alert, site, "The site's name"),
    EASY_FIELD(Easy_Alert, kind,
               "device_offline, channel_offline, stream_absent, stream_stalled or flapping"),
    kSerialField<Easy_Alert>, EASY_FIELD(Easy_Alert, channel, "0 when it is about the whole device"),
    EASY_FIELD(Easy_Alert, since_ms, "When a check first saw the cause, since 1970")};
constexpr Easy_Shape kAlertShape = ShapeOf<Easy_Alert>(kAlertFields);

class ListAlerts final : public RoleCall<Easy_ListAlerts_Params> {
 public:
  using RoleCall::RoleCall;
  using Page = Easy_ListAlerts_Result;
  static constexpr Easy_Field kParams[] = {
      EASY_FIELD(Params, site, "Every site if left out").Printable(kMaxSiteBytes),
      EASY_FIELD(Params, cursor, "The next_cursor of the page before").Printable(kMaxSiteBytes)};
  static constexpr Easy_Field kResult[] = {
      EASY_FIELD(Page, alerts, "By site, serial and channel").Items(kAlertShape),
      EASY_FIELD(Page, checked_at_ms, "Of the one site asked for; 0 if it has had no check for a day"),
      EASY_FIELD(Page, next_cursor, "Empty at the end")};

  void Run() override {
    if (GetParams().site.size > 0) {
      fAlertsOf.emplace(View(GetParams().site), "");
      return ReadSites();
    }
    const std::string key = fFeatures.keys.AlertedSites();
    fFeatures.router.Send(key, Args::Of("ZRANGE", key, 0, -1), Deadline(),
                          [this](const Result<Reply>& sites) {
                            if (!sites.Ok()) return End(sites.GetStatus());
                            for (size_t index = 0; index < sites->Size(); ++index) {
                              if ((*sites)[index].Text() > View(GetParams().cursor))
                                fAlertsOf.emplace((*sites)[index].Text(), "");
                            }
                            if (fAlertsOf.size() > kSitesOfAPage) {
                              fAlertsOf.erase(std::next(fAlertsOf.begin(), kSitesOfAPage), fAlertsOf.end());
                              fNextCursor = fAlertsOf.rbegin()->first;
                            }
                            ReadSites();
                          });
  }

 private:
  void ReadSites() {
    if (fAlertsOf.empty()) return Answer();
    const Gather reads(fAlertsOf.size(),
                       [this](const Status& status) { status.Ok() ? Answer() : End(status); });
    for (auto& entry : fAlertsOf) {
      const std::string key = fFeatures.keys.SiteHealth(entry.first);
      fFeatures.router.Send(key, Args::Of("HMGET", key, "Alerts", "CheckedAt"), Deadline(),
                            [this, &entry, reads](const Result<Reply>& health) {
                              if (health.Ok()) entry.second = (*health)[0].Text();
                              if (health.Ok() && GetParams().site.size > 0)
                                fCheckedAt = (*health)[1].Integer();
                              reads.Arrive(health.GetStatus());
                            });
    }
  }

  void Answer() {
    std::vector<Easy_Alert> alerts;
    for (const auto& [site, packed] : fAlertsOf) SiteHealth::DecodeAlerts(site, packed, alerts);
    Finish(Page{.alerts = List(alerts), .checked_at_ms = fCheckedAt, .next_cursor = Text(fNextCursor)});
  }

  std::map<std::string, std::string> fAlertsOf;
  int64_t fCheckedAt = 0;
  std::string fNextCursor;
};

}  // namespace

constinit const Role kCheckHealthRole = MakeRole<CheckHealth>(
    {.code = Easy_CheckHealth_Role,
     .name = "CheckHealth",
     .help = "Queues a check of a site against what it should have, for a worker on any node.",
     .params = ShapeOf<Easy_CheckHealth_Params>(CheckHealth::kParams),
     .result = ShapeOf<Easy_CheckHealth_Result>(CheckHealth::kResult)});

constinit const Role kListAlertsRole = MakeRole<ListAlerts>(
    {.code = Easy_ListAlerts_Role,
     .name = "ListAlerts",
     .help = "Gives the faults that each site's last check found, a page of sites at a time.",
     .read_only = true,
     .params = ShapeOf<Easy_ListAlerts_Params>(ListAlerts::kParams),
     .result = ShapeOf<Easy_ListAlerts_Result>(ListAlerts::kResult)});

}  // namespace easy
