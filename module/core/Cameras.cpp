#include "module/core/Cameras.h"

#include "os/Url.h"

namespace easy {
namespace {

constexpr size_t kMaxNameBytes = 128;
constexpr size_t kMaxSourceBytes = 2048;

void ReadName(const ConfigSection& entry, std::string_view key, std::string& name, bool isRequired) {
  entry.Read(key, name);
  if ((isRequired && name.empty()) || name.size() > kMaxNameBytes || name.find('/') != std::string::npos)
    entry.Fail(key, "must be 1 to 128 bytes, without /");
}

bool IsRtspUrl(const std::string& text) {
  const Url url = Url::Parse(text).value_or(Url());
  return (url.scheme == "rtsp" || url.scheme == "rtsps") && !url.host.empty() &&
         text.size() <= kMaxSourceBytes && text.find(' ') == std::string::npos;
}

}  // namespace

Cameras::Cameras(const ConfigSection& top) {
  top.ReadEach("sites", [this](const ConfigSection& entry) { ReadSite(entry); });
  top.ReadEach("cameras", [this, areListed = !fSites.empty()](const ConfigSection& entry) {
    ReadCamera(entry, areListed);
  });
  for (const auto& [id, camera] : fCameras) {
    fSorted.push_back(camera.get());
    if (camera->siteName.empty()) continue;
    Site& site = fSites[camera->siteName];
    site.cameras.push_back(camera.get());
    camera->site = &site;
  }
}

const Camera* Cameras::Find(std::string_view serial, int64_t channel) const {
  const auto found = fCameras.find({serial, channel});
  return found != fCameras.end() ? found->second.get() : nullptr;
}

const Site* Cameras::FindSite(std::string_view name) const {
  const auto found = fSites.find(name);
  return found != fSites.end() ? &found->second : nullptr;
}

bool Cameras::IsOpen(std::string_view serial, int64_t channel) const {
  if (const Camera* camera = Find(serial, channel)) return camera->IsOpen();
  for (auto listed = fCameras.lower_bound({serial, 0});
       listed != fCameras.end() && listed->first.first == serial; ++listed) {
    if (!listed->second->IsOpen()) return false;
  }
  return true;
}

void Cameras::ReadSite(const ConfigSection& entry) {
  std::string name;
  ReadName(entry, "name", name, true);
  if (!fSites.emplace(name, Site{OpeningHours::Read(entry)}).second)
    entry.Fail("name", "is that of an earlier site; keep one of the two");
}

// A mistyped site would leave its camera open at all hours, so once any is listed all must be.
void Cameras::ReadCamera(const ConfigSection& entry, bool sitesAreListed) {
  auto camera = std::make_unique<Camera>();
  ReadName(entry, "serial", camera->serial, true);
  entry.Read("channel", camera->channel, 0, INT32_MAX);
  entry.Read("name", camera->name);
  if (camera->name.size() > 2 * kMaxNameBytes) entry.Fail("name", "is longer than 256 bytes");
  ReadName(entry, "site", camera->siteName, false);
  if (sitesAreListed && !camera->siteName.empty() && !fSites.contains(camera->siteName))
    entry.Fail("site", "is not among sites; add it there, with no hours if it is always open");
  entry.Read("source", camera->source);
  if (entry.Has("source") && !IsRtspUrl(camera->source)) {
    entry.Fail("source",
               "must be rtsp://[user:password@]host[:port]/path; write @ / # ? % and spaces in the password "
               "as %40 %2F %23 %3F %25 and %20");
  }
  const auto id = camera->Id();
  if (!fCameras.try_emplace(id, std::move(camera)).second)
    entry.Fail("serial", "and channel are those of an earlier camera; keep one of the two");
}

}  // namespace easy
