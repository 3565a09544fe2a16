#include "streaming_stub/site_page/SitePage.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "EasyViews.h"
#include "streaming_stub/device_link/RoleCall.h"

namespace easy::stub {
namespace {

constexpr Milliseconds kStaleTime{60'000};
constexpr size_t kDevicesAtOnce = 256;
constexpr std::string_view kProfilePrefix = "device/";

// A reload that changes the page changes its key, which holds whether or not Redis hears of it.
std::string KeyOf(std::string_view site, const SitePageSettings& settings) {
  return fmt::format("site/{}@{:08x}", site, static_cast<uint32_t>(settings.edition));
}

// Adds each page of ListCameras to `cameras`, which is the result that `done` is given.
void ListCameras(const Module& module, Json query, Json cameras, std::function<void(RoleAnswer)> done) {
  CallRole(module, "ListCameras", query,
           [&module, query, cameras = std::move(cameras), done = std::move(done)](RoleAnswer page) mutable {
             if (page.error != QTSS_NoErr) return done(std::move(page));
             for (Json& camera : page.result["cameras"]) cameras.push_back(std::move(camera));
             query["cursor"] = page.result["next_cursor"];
             if (query["cursor"].get<std::string>().empty()) return done({.result = std::move(cameras)});
             ListCameras(module, std::move(query), std::move(cameras), std::move(done));
           });
}

// One build of a page, which its calls keep alive. What Redis cannot tell is null or left out.
class Build : public std::enable_shared_from_this<Build> {
 public:
  Build(const Module& module, SitePageSettings settings, std::string site, std::string_view lease,
        std::function<void(SitePage)> done)
      : fModule(module),
        fSettings(std::move(settings)),
        fSite(std::move(site)),
        fKey(KeyOf(fSite, fSettings)),
        fLease(lease),
        fDone(std::move(done)) {}

  void Start() {
    ListCameras(fModule, {{"site", fSite}}, Json::array(), [self = shared_from_this()](RoleAnswer list) {
      if (list.error == QTSS_NoErr) return self->Begin(std::move(list.result));
      self->Abandon();
      self->fDone({list.error, std::move(list.message)});
    });
  }

 private:
  // Each answer has its own member to fill, as they may come on different threads.
  struct Device {
    bool pushes = false;
    QTSS_Error error = QTSS_NotConnected;
    std::optional<std::set<int64_t>> onlineChannels;  // none if it lists no channels
    Json profile = Json::object();
  };

  void Begin(Json cameras) {
    fCameras = std::move(cameras);
    for (const Json& camera : fCameras) fDevices[camera["serial"]].pushes |= camera["pulled"] == false;
    fNext = fDevices.begin();
    AskAboutSome();
  }

  void AskAboutSome() {
    if (fNext == fDevices.end() || fHasFailed) return Finish();
    const std::shared_ptr<Build> self = shared_from_this();
    Json profiles;
    fAwaited = 1;
    for (size_t count = 0; count < kDevicesAtOnce && fNext != fDevices.end(); ++count, ++fNext) {
      profiles["keys"].push_back(std::string(kProfilePrefix).append(fNext->first));
      if (!fNext->second.pushes) continue;
      ++fAwaited;
      CallRole(fModule, "GetDevice", {{"serial", fNext->first}},
               [self, &device = fNext->second](RoleAnswer found) {
                 device.error = found.error;
                 if (found.error == QTSS_NoErr) TakeChannels(found.result["channels"], device);
                 self->Arrive(found.error);
               });
    }
    if (fSettings.profileFields.empty()) return Arrive(QTSS_NoErr);
    profiles["only"] = fSettings.profileFields;
    CallRole(fModule, "GetRecords", profiles, [self](RoleAnswer found) {
      for (const Json& record : found.result["records"]) self->TakeProfile(record);
      self->Arrive(found.error);
    });
  }

  static void TakeChannels(const Json& channels, Device& device) {
    if (channels.empty()) return;
    std::set<int64_t>& online = device.onlineChannels.emplace();
    for (const Json& channel : channels) {
      if (channel["online"] == true) online.insert(channel["channel"].get<int64_t>());
    }
  }

  void TakeProfile(const Json& record) {
    Json& profile = fDevices.at(record["key"].get<std::string>().substr(kProfilePrefix.size())).profile;
    for (const Json& field : record["fields"]) profile[field["name"].get<std::string>()] = field["value"];
  }

  void Arrive(QTSS_Error error) {
    if (error != QTSS_NoErr && error != QTSS_ValueNotFound) fHasFailed = true;
    if (--fAwaited == 0) AskAboutSome();
  }

  static Json IsOnline(const Json& camera, const Device& device) {
    if (camera["pulled"] == true) return nullptr;
    if (device.error != QTSS_NoErr) return device.error == QTSS_ValueNotFound ? Json(false) : Json(nullptr);
    return !device.onlineChannels || device.onlineChannels->contains(camera["channel"].get<int64_t>());
  }

  void Finish() {
    for (Json& camera : fCameras) {
      const Device& device = fDevices.at(camera["serial"]);
      camera.erase("site");
      camera["online"] = IsOnline(camera, device);
      camera["profile"] = device.profile;
    }
    Json page;
    page["site"] = fSite;
    page["cameras"] = std::move(fCameras);
    std::string text = DumpJson(page) + '\n';
    fHasFailed ? Abandon() : Store(text);
    fDone({QTSS_NoErr, std::move(text), "build"});
  }

  // A page past the cache's limit is refused, and so built for each caller.
  void Store(std::string_view text) {
    const Easy_PutPage_Params page{sizeof page,           Text(fKey),         Text(text),
                                   fSettings.ttl.count(), kStaleTime.count(), Text(fLease)};
    fModule.Dispatch(Easy_PutPage_Role, &page, [self = shared_from_this()](const Easy_Outcome& outcome) {
      if (outcome.error != QTSS_NoErr) self->Abandon();
    });
  }

  void Abandon() const {
    const Easy_AbandonPage_Params page{sizeof page, Text(fKey), Text(fLease)};
    fModule.Dispatch(Easy_AbandonPage_Role, &page);
  }

  const Module& fModule;
  const SitePageSettings fSettings;
  const std::string fSite;
  const std::string fKey;
  const std::string fLease;
  const std::function<void(SitePage)> fDone;
  Json fCameras;
  std::map<std::string, Device> fDevices;
  std::map<std::string, Device>::iterator fNext;
  std::atomic<size_t> fAwaited = 0;
  std::atomic<bool> fHasFailed = false;
};

}  // namespace

void SitePage::Get(const Module& module, const SitePageSettings& settings, std::string site, bool refresh,
                   std::function<void(SitePage)> done) {
  const std::string key = KeyOf(site, settings);
  const Easy_GetPage_Params params{.size = sizeof params, .key = Text(key), .refresh = refresh};
  module.Dispatch(
      Easy_GetPage_Role, &params,
      [&module, settings, site = std::move(site), done = std::move(done)](const Easy_Outcome& outcome) {
        if (outcome.error != QTSS_NoErr) return done({outcome.error, std::string(View(outcome.message))});
        const auto& page = ResultOf<Easy_Page>(outcome);
        const std::string status(View(page.status));
        if (status == "busy") return done({QTSS_RequestFailed, "the page is still being built; try again"});
        if (status != "build") return done({QTSS_NoErr, std::string(View(page.body)), status});
        std::make_shared<Build>(module, settings, site, View(page.lease), done)->Start();
      });
}

}  // namespace easy::stub
