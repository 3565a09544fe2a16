#pragma once

#include <map>
#include <span>

#include "module/core/OpeningHours.h"

namespace easy {

struct Camera;

struct Site {
  OpeningHours hours;
  std::vector<const Camera*> cameras;  // by serial and channel
};

struct Camera {
  std::pair<std::string_view, int64_t> Id() const { return {serial, channel}; }
  bool IsPulled() const { return !source.empty(); }
  bool IsOpen() const { return site == nullptr || site->hours.IsOpen(); }

  std::string serial;
  int64_t channel = 1;
  std::string name;
  std::string siteName;
  std::string source;  // holds a password; empty for a device that pushes
  const Site* site = nullptr;
};

// The catalogue: `cameras` and `sites` of the configuration. It never changes, so any thread may read it;
// a reload makes another.
class Cameras {
 public:
  using Sites = std::map<std::string, Site, std::less<>>;

  explicit Cameras(const ConfigSection& top);
  Cameras(const Cameras&) = delete;
  Cameras& operator=(const Cameras&) = delete;

  // Both give null for what is not in the catalogue.
  const Camera* Find(std::string_view serial, int64_t channel) const;
  const Site* FindSite(std::string_view name) const;
  // A channel that is not listed is closed whenever any listed one of its serial is.
  bool IsOpen(std::string_view serial, int64_t channel) const;

  // By serial and channel.
  std::span<const Camera* const> All() const { return fSorted; }
  const Sites& AllSites() const { return fSites; }

 private:
  void ReadSite(const ConfigSection& entry);
  void ReadCamera(const ConfigSection& entry, bool sitesAreListed);

  Sites fSites;
  std::map<std::pair<std::string_view, int64_t>, std::unique_ptr<Camera>> fCameras;
  std::vector<const Camera*> fSorted;
};

}  // namespace easy
