#pragma once

#include <string_view>

#include "tests/bench/harness/Plan.h"

namespace easy::bench {

// A run of HTTP requests, by operation number. An answer is right only if its status is 200 as well.
struct Requests {
  std::function<std::string_view(size_t)> bytes;
  std::function<bool(size_t, std::string_view body)> isRight;
};

struct Reply {
  int64_t status = 0;  // 0 if there was no whole reply
  std::string head;
  std::string body;
};

// One HTTP or RTSP request, on a connection of its own.
Reply Exchange(uint16_t port, std::string_view request);

// One thread with 64 kept-alive connections to a loopback port, and one request open on each.
// It spends far less on a request than any server, so that the server sets the rate.
Driver OverHttp(uint16_t port, Requests requests);

}  // namespace easy::bench
