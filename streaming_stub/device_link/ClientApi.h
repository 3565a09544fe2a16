// Admits apps and media servers, and routes their calls.
#pragma once

#include "streaming_stub/device_link/Exchange.h"

namespace easy::stub {

// Whether the frame is to be routed by its path, and not by a MessageType in its body.
bool IsRestCall(const Frame& frame);
void ServeRestCall(Connection& connection, const Frame& frame);

// Serves a message of a type that clients send. False for any other.
bool ServeClientMessage(Connection& connection, const Frame& frame, const Message& message);

}  // namespace easy::stub
