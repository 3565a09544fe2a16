// A device's hash: the fields that old servers know, and Info, which holds the rest of what was set.
#pragma once

#include <string>
#include <vector>

#include "EasyRedisModule.h"
#include "module/redis/Args.h"
#include "module/redis/Reply.h"

namespace easy {

constexpr int64_t kMaxChannels = 16384;
constexpr size_t kMaxRecordBytes = size_t{2} * 1024 * 1024;

// A device as read from Redis.
class DeviceRecord {
 public:
  static constexpr std::string_view kHolderField = "EasyCMS";
  static Args FieldsToWrite() { return Args::Of("Type", "DeviceType", "Channel", "Info"); }
  static Args HolderFields() { return Args::Of(kHolderField, "Owner"); }
  static Args FieldsToRead() { return Args::Of(HolderFields(), FieldsToWrite()); }

  struct Encoded {
    Args values;
    std::string info;
  };
  static Result<Encoded> Encode(const Easy_DeviceInfo_Params& device);
  static std::string_view SessionIn(std::string_view info);
  static uint64_t Fingerprint(const Easy_DeviceInfo_Params& device, uint64_t seed);

  // From the values of FieldsToRead(), or of the first of them.
  DeviceRecord(std::string_view serial, Reply values);

  // The result lives as long as this record and `channels` do.
  Easy_Device Describe(std::vector<Easy_Channel>& channels) const;
  // Fails with kNotFound if the device lists its channels, and this is not among those online.
  Status CheckChannel(int64_t number) const;

  const std::string& Serial() const { return fSerial; }
  const std::string& NodeId() const { return fNode; }
  // The run that wrote it; empty when that was an old server.
  const std::string& Writer() const { return fWriter; }
  size_t Bytes() const { return fInfo.size() + fChannelList.size(); }

 private:
  std::string fSerial;
  std::string fNode;
  std::string fWriter;
  std::string fType;
  std::string fDeviceType;
  std::string fChannelList;  // only of an old server's record
  std::string fInfo;         // only of ours
};

}  // namespace easy
