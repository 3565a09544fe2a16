// The fleet's records in Redis: written as unmodified EasyDarwin servers write them, and checked.
#pragma once

#include <stop_token>

#include "tests/bench/fleet/Fleet.h"
#include "tests/support/RedisServer.h"

namespace easy::bench {

void WriteMediaServers(uint16_t port, const Fleet& fleet);
void WriteDevices(uint16_t port, const Fleet& fleet);
void WriteStreams(uint16_t port, const Fleet& fleet);

// Writes each stream again every 20 s, as its media server would, until `stop` is requested.
void RefreshStreams(uint16_t port, const Fleet& fleet, const std::stop_token& stop);

// How many `Device:` keys have a TTL and every field right.
size_t CountWholeDevices(test::RedisServer& redis);
void RequireWholeDevices(test::RedisServer& redis, size_t count);

// Returns once the first `count` cameras have a key. Light enough to run beside what it waits for.
void AwaitDevices(test::RedisServer& redis, const Fleet& fleet, size_t count);

}  // namespace easy::bench
