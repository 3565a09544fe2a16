// Blocking TCP sockets on 127.0.0.1.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "os/File.h"

namespace easy::test {

// A port that no other test is given while this process lives, and that the kernel does not hand out.
// The port 10,000 above it, which a Cluster node takes for its bus, comes with it.
uint16_t FreePort();

// Both give a closed descriptor on failure.
FileDescriptor Listen(uint16_t port, int backlog = 512);
FileDescriptor Connect(uint16_t port);

// Whether the peer took all of it.
bool SendAll(const FileDescriptor& socket, std::string_view bytes);
// Waits for bytes. Empty at the end of the stream.
std::string Receive(const FileDescriptor& socket);

// "127.0.0.1:port".
std::string Loopback(uint16_t port);

}  // namespace easy::test
