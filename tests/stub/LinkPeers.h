// Devices and apps for the device link, written from the protocol with none of the product's code.
#pragma once

#include "tests/stub/Host.h"
#include "tests/support/RedisServer.h"

namespace easy::test {

// The inside of a message's envelope.
Json Opened(const Packet& packet);
std::string ErrorNum(const Packet& packet);

// A whole frame. `header` is JSON, merged over the usual keys.
std::string Posted(const std::string& type, const Json& body, std::string_view httpHeaders = "",
                   const Json& header = Json::object());

class Device : public Wire {
 public:
  // Connects and registers; throws if it is refused. With `channels`, it is an NVR.
  Device(const Host& host, const std::string& serial, const Json& channels = nullptr);

  Packet Heartbeat();
  Packet Ask(const std::string& type, const Json& message);
  // The next message, which must be of this type.
  Json Expect(const std::string& type);
  void Ack(Json command, const std::string& errorNum = "200");

  Json header;
  Json body;
};

// Starts a REST call, whose answer Next() gives.
Wire BeginRest(const Host& host, const std::string& call);
Packet Rest(const Host& host, const std::string& call);

bool IsOnline(const Host& host, const std::string& serial);
StubOptions OnRedis(const RedisServer& redis, const std::string& link = "");

}  // namespace easy::test
