#pragma once

#include <string>
#include <vector>

#include "streaming_stub/device_link/Message.h"
#include "streaming_stub/host/Module.h"

namespace easy::stub {

constexpr std::string_view kCamera = "EasyCamera";
constexpr std::string_view kNvr = "EasyNVR";

// What a device has said of itself, over all the register messages of one connection.
class Registration {
 public:
  // From the first of them, which must name the device and its kind.
  static Result<Registration> Begin(const Message& message);

  // What a message leaves out stays, channels too. Names are cut and cleaned to fit `setDevice`, as
  // nobody can fix one on a camera that is refused. Gives the number of channels that have no number.
  size_t Merge(const Json& body, const Easy_RoleInfo& setDevice);

  // Calls SetDevice.
  void Announce(const Module& module, std::string_view session, Module::Completion done) const;

  const std::string& Serial() const { return fSerial; }
  bool HasChannel(int64_t number) const;

 private:
  struct Channel {
    int64_t number = 0;
    std::string name;
    bool online = true;
  };

  std::string fSerial;
  std::string fAppType;
  std::string fTerminalType;
  std::string fName;
  std::string fTag;
  std::vector<Channel> fChannels;  // by number
};

}  // namespace easy::stub
