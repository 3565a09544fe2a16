// What the host and a media server's adapter say to each other, in nobody's dialect.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

namespace easy::stub {

struct CameraId {
  std::string serial;
  int64_t channel = 0;

  auto operator<=>(const CameraId&) const = default;
};

struct Stream {
  CameraId camera;
  bool isPulled = false;  // by the node; otherwise a device pushes it

  auto operator<=>(const Stream&) const = default;
};

struct LiveStream {
  Stream stream;
  std::string publisher;  // differs each time that the stream starts
  int64_t readers = 0;
  int64_t bytes = 0;    // received so far
  std::string session;  // to kick a device that pushes it by
};

// How a viewer is to fetch a stream.
enum class Client : uint8_t { kRtsp, kGstreamer, kHls };

// Somebody on a lasting connection to a stream, who is not publishing it.
struct Player {
  std::string session;  // to kick it by
  std::string connection;
  Stream stream;
  std::string query;
  std::string token;
  std::string address;
  bool isReading = false;  // otherwise it has paused, or has yet to play or publish
};

// What a node wants our permission for.
struct Question {
  enum Action : uint8_t { kOther, kWatchRtsp, kWatchHls, kPublish, kControl };

  Action action = kOther;
  std::optional<Stream> stream;
  std::string query;
  std::string token;
  std::string address;
  std::string connection;
  std::string bearer;
};

// How a node reaches its control plane. Both hold the node's key.
struct NodeLinks {
  std::string callbackUrl;
  std::string sourceUrl;  // "/<name of the stream>" follows
};

}  // namespace easy::stub
