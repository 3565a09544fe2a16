#pragma once

#include <atomic>
#include <string>

#include "tests/bench/harness/HttpServer.h"
#include "tests/support/TcpServer.h"

namespace easy::bench {

// Answers a streaming_stub's polls as a MediaMTX would that carries kLive streams, with no video.
class MockNode {
 public:
  // The catalogue has camera0 to camera99, and the first half are live.
  static constexpr size_t kCameras = 100;
  static constexpr size_t kLive = kCameras / 2;

  MockNode();

  // The keys that tell a server of this node and the catalogue.
  std::string Settings() const;
  static std::string Catalogue();
  // While it is down it hangs up on every request.
  void SetDown(bool isDown) { fIsDown = isDown; }

 private:
  void Serve(const FileDescriptor& socket) const;

  std::atomic<bool> fIsDown = false;
  test::TcpServer fServer;
};

// One who has a token for a camera of that catalogue. Each request throws unless it ends well.
class Viewer {
 public:
  Viewer(const HttpServer& server, size_t number, size_t camera);

  // Open a stable URL on a new connection, as players do.
  void OpenRtsp() const;
  void OpenHls() const;
  // The bytes of the question that the node asks before it serves this viewer.
  std::string Question(std::string_view protocol) const;

 private:
  void RequireRedirect(const Reply& reply) const;

  const HttpServer& fServer;
  const size_t fNumber;
  const size_t fCamera;
  std::string fToken;
};

}  // namespace easy::bench
