#include "module/roles/health/SiteHealth.h"

#include <algorithm>

#include "EasyViews.h"
#include "module/roles/Packing.h"

namespace easy {
namespace {

constexpr int64_t kFormat = 1;
constexpr size_t kChangesOfAFlap = 3;
constexpr int64_t kWholeDevice = 0;

template <typename... Values>
void PackAll(std::string& packed, const Values&... values) {
  (Pack(packed, values), ...);
}

}  // namespace

std::string HealthCheck::Encode(const Easy_CheckHealth_Params& check) {
  std::string packed;
  PackAll(packed, kFormat, View(check.site));
  for (size_t index = 0; index < check.cameras.count && !check.closed; ++index) {
    const auto& camera = At<Easy_ExpectedCamera>(check.cameras, index);
    PackAll(packed, View(camera.serial), camera.channel, camera.pulled ? 1 : 0, camera.always_on ? 1 : 0);
  }
  return packed;
}

std::optional<HealthCheck> HealthCheck::Decode(std::string_view packed) {
  Unpacker fields(packed);
  if (fields.Integer() != kFormat) return std::nullopt;
  HealthCheck check{std::string(fields.Text())};
  while (!fields.AtEnd()) {
    check.cameras.push_back(
        {std::string(fields.Text()), fields.Integer(), fields.Integer() != 0, fields.Integer() != 0});
  }
  std::ranges::sort(check.cameras, {}, &Sighting::serial);
  return check;
}

void SiteHealth::DecodeAlerts(std::string_view site, std::string_view packed,
                              std::vector<Easy_Alert>& alerts) {
  Unpacker fields(packed);
  if (fields.Integer() != kFormat) return;
  while (!fields.AtEnd()) {
    alerts.push_back(
        {Text(site), Text(fields.Text()), Text(fields.Text()), fields.Integer(), fields.Integer()});
  }
}

SiteHealth::SiteHealth(std::string_view memory) {
  Unpacker fields(memory);
  if (fields.Integer() != kFormat) return;
  for (Unpacker findings(fields.Text()); !findings.AtEnd();) {
    Fault fault{std::string(findings.Text()), findings.Integer(), std::string(findings.Text())};
    fFindings[std::move(fault)] = {findings.Integer(), findings.Integer() != 0};
  }
  while (!fields.AtEnd()) {
    Connections& device = fDevices[std::string(fields.Text())];
    device.session = static_cast<uint64_t>(fields.Integer());
    for (Unpacker changes(fields.Text()); !changes.AtEnd();) device.changes.push_back(changes.Integer());
  }
}

// Only the first cause is told: a device that is offline has no stream either.
SiteHealth SiteHealth::Next(const std::vector<Sighting>& cameras, int64_t now,
                            const HealthSettings& rules) const {
  SiteHealth next;
  for (const Sighting& camera : cameras) {
    const auto find = [&](const char* kind, int64_t channel, Milliseconds grace = {}, Milliseconds age = {}) {
      const Fault fault{camera.serial, channel, kind};
      const auto known = fFindings.find(fault);
      const int64_t since = known != fFindings.end() ? std::min(known->second.since, now) : now - age.count();
      next.fFindings[fault] = {since, now - since >= grace.count()};
    };
    if (!camera.isPulled && next.FollowConnections(*this, camera, now, rules.flapWindow)) {
      find("flapping", kWholeDevice);
    }
    if (!camera.isPulled && !camera.session) {
      find("device_offline", kWholeDevice);
    } else if (!camera.isPulled && !camera.isChannelOnline) {
      find("channel_offline", camera.channel);
    } else if (camera.stream == Sighting::kSilent) {
      find("stream_stalled", camera.channel, rules.grace);
    } else if (camera.stream == Sighting::kAskedFor ||
               (camera.stream == Sighting::kIdle && camera.isAlwaysOn)) {
      find("stream_absent", camera.channel, rules.grace, camera.askedFor);
    }
  }
  return next;
}

// Tells whether the device is flapping.
bool SiteHealth::FollowConnections(const SiteHealth& earlier, const Sighting& camera, int64_t now,
                                   Milliseconds window) {
  const auto [entry, isNew] = fDevices.try_emplace(camera.serial);
  Connections& device = entry->second;
  if (isNew) {
    if (const auto known = earlier.fDevices.find(camera.serial); known != earlier.fDevices.end()) {
      device = known->second;
    }
    if (camera.session && device.session != 0 && device.session != *camera.session)
      device.changes.push_back(now);
    device.session = camera.session.value_or(device.session);
    std::erase_if(device.changes, [&](int64_t change) { return now - change >= window.count(); });
    if (device.changes.size() > kChangesOfAFlap) device.changes.erase(device.changes.begin());
  }
  return device.changes.size() >= kChangesOfAFlap;
}

std::string SiteHealth::EncodeAlerts() const {
  std::string packed;
  for (const auto& [fault, finding] : fFindings) {
    if (!finding.isAlert) continue;
    if (packed.empty()) Pack(packed, kFormat);
    const auto& [serial, channel, kind] = fault;
    PackAll(packed, kind, serial, channel, finding.since);
  }
  return packed;
}

std::string SiteHealth::EncodeMemory() const {
  std::string findings;
  for (const auto& [fault, finding] : fFindings) {
    const auto& [serial, channel, kind] = fault;
    PackAll(findings, serial, channel, kind, finding.since, finding.isAlert ? 1 : 0);
  }
  std::string packed;
  PackAll(packed, kFormat, findings);
  for (const auto& [serial, device] : fDevices) {
    std::string changes;
    for (const int64_t change : device.changes) Pack(changes, change);
    PackAll(packed, serial, static_cast<int64_t>(device.session), changes);
  }
  return packed;
}

std::vector<SiteHealth::Fault> SiteHealth::AlertsNotIn(const SiteHealth& other) const {
  std::vector<Fault> faults;
  for (const auto& [fault, finding] : fFindings) {
    const auto known = other.fFindings.find(fault);
    if (finding.isAlert && (known == other.fFindings.end() || !known->second.isAlert))
      faults.push_back(fault);
  }
  return faults;
}

}  // namespace easy
