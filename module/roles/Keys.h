#pragma once

#include <algorithm>
#include <charconv>
#include <string>
#include <string_view>

#include "module/redis/RedisObserver.h"
#include "module/redis/Slots.h"

namespace easy {

// The name of every key and channel. The first four families are EasyDarwin's; ours begin with none
// of them, as old servers read whatever matches.
class Keys {
 public:
  static constexpr std::string_view kDevice = "Device:";
  static constexpr std::string_view kLive = "Live:";
  static constexpr std::string_view kEasyDarwin = "EasyDarwin:";
  static constexpr std::string_view kEasyCms = "EasyCMS:";
  static constexpr std::string_view kMediaNode = "Easy:MediaNode:";
  static constexpr std::string_view kPage = "Easy:Page:";
  static constexpr std::string_view kWide = "Easy:Wide:";
  static constexpr std::string_view kLock = "Lock:";
  static constexpr std::string_view kRound = "Easy:Round:";
  static constexpr std::string_view kRoundData = "RoundData:";

  explicit Keys(std::string prefix) : fPrefix(std::move(prefix)) {}

  std::string Of(std::string_view family, std::string_view name) const { return Join({family, name}); }
  std::string Device(std::string_view serial) const { return Of(kDevice, serial); }
  std::string Live(std::string_view serial, int64_t channel) const {
    char digits[24];
    return Join({kLive, serial, "/", {digits, std::to_chars(digits, std::end(digits), channel).ptr}});
  }
  // What an EasyDarwin built for Linux writes for every channel of a device.
  std::string LiveWithoutChannel(std::string_view serial) const { return Join({kLive, serial, "/[ERRFMT]"}); }

  // In the slot of `key`, so that one script can see both.
  std::string Tombstone(std::string_view key) const { return Join({"Gone:", TagOf(SlotOf(key)), Bare(key)}); }
  std::string DeviceIndex(std::string_view writer) const { return Of("Devices:", writer); }
  std::string NodeDirectory() const { return Join({"Nodes"}); }
  std::string AllRounds() const { return Of(kRoundData, "{Directory}All"); }
  std::string LiveRounds() const { return Of(kRound, "{Directory}Live"); }
  std::string Drains() const { return Join({"Easy:Drains"}); }
  std::string Reservation(std::string_view liveKey) const { return Of("{Placement}:", Bare(liveKey)); }
  std::string Reservations(std::string_view node) const { return Of("{Placement}:Node:", node); }
  std::string StreamIndex(std::string_view part) const { return Of("{Streams}:", part); }
  std::string Revoked() const { return Join({"Easy:Revoked"}); }
  std::string Views() const { return Join({"Views"}); }
  std::string Watching(std::string_view viewer) const { return Of("Watching:", viewer); }
  std::string Push(std::string_view liveKey) const { return Of("Push:", Bare(liveKey)); }
  std::string Rate(int64_t windowMs, std::string_view key) const {
    return Join({"Rate:", std::to_string(windowMs), ":", key});
  }
  // The limits that the module sets itself, which no caller's key can touch.
  std::string OwnRate(std::string_view what, std::string_view key) const {
    return Join({"Pace:", what, key});
  }
  std::string Board(std::string_view board) const { return Of("Slow:", board); }
  std::string BoardTimes(std::string_view key) const { return Join({"At:", TagOf(SlotOf(key)), Bare(key)}); }
  std::string CallCounts(int64_t day) const { return Of("{Stats}:Day:", std::to_string(day)); }
  std::string LatestCalls(std::string_view api) const { return Of("{Stats}:Latest:", api); }
  std::string LastFlush(std::string_view writer) const { return Of("{Stats}:Flush:", writer); }
  std::string HealthChecks() const { return Join({"Easy:{Health}:Checks"}); }
  std::string AlertedSites() const { return Join({"{Health}:Sites"}); }
  std::string SiteHealth(std::string_view site) const { return Of("{Health}:Site:", site); }
  std::string Events() const { return Join({"Easy:{Events}:Log"}); }
  std::string LastEventFlush(std::string_view writer) const { return Of("{Events}:Flush:", writer); }
  std::string Roll() const { return Join({"{Events}:Roll"}); }
  std::string NoticeChannel(std::string_view writer) const { return Of("easyredis:", writer); }

  // Not the devices: tracking them would make every renewal dearer. Redis goes through all prefixes at each
  // write to any key, so one stands for old servers' nodes and for every key of ours that begins "Easy:".
  Watchlist Watched(std::string_view writer) const {
    return {{Join({kLive}), Join({"Easy"})}, NoticeChannel(writer)};
  }

  const std::string& Prefix() const { return fPrefix; }
  // What follows the family in `key`; empty when it is not of that family.
  std::string_view NameIn(std::string_view key, std::string_view family) const {
    return key.starts_with(fPrefix) && Bare(key).starts_with(family) ? Bare(key).substr(family.size()) : "";
  }

 private:
  std::string_view Bare(std::string_view key) const { return key.substr(fPrefix.size()); }

  std::string Join(std::initializer_list<std::string_view> parts) const {
    size_t size = fPrefix.size();
    for (const std::string_view part : parts) size += part.size();
    std::string key(size, '\0');
    char* end = std::ranges::copy(fPrefix, key.data()).out;
    for (const std::string_view part : parts) end = std::ranges::copy(part, end).out;
    return key;
  }

  std::string fPrefix;
};

}  // namespace easy
