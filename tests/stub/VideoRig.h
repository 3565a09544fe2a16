// Media nodes, cameras and players: MediaMTX, FFmpeg and GStreamer from PATH, on free loopback ports.
#pragma once

#include "tests/stub/LinkPeers.h"

namespace easy::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::SizeIs;

// The first of the programs that PATH lacks, or nothing.
std::string MissingVideoProgram();

// A node's ports, and its MediaMTX once started.
struct MediaServer {
  std::string Yaml() const;
  // With the file that node-config prints.
  void Start(const Host& host);
  // The names of the streams that it has.
  Words Streams() const;
  std::string RtspUrl(const std::string& rest) const { return "rtsp://" + Loopback(rtspPort) + "/" + rest; }
  std::string HlsUrl(const std::string& rest) const { return "http://" + Loopback(hlsPort) + "/" + rest; }

  const std::string name;
  const uint16_t apiPort = FreePort();
  const uint16_t rtspPort = FreePort();
  const uint16_t hlsPort = FreePort();
  std::optional<ChildProcess> process;
};

// Sends a test picture of 160x120 at 5 frames a second.
Words PushCommand(const std::string& url);

// An RTSP camera that wants a password, played by one more MediaMTX.
class TestCamera {
 public:
  static constexpr std::string_view kPassword = "cam3ra-pass";

  TestCamera();

  std::string Source() const;
  // Those who are reading it now.
  size_t Connections() const;

 private:
  const TempDir fFolder;
  MediaServer fServer{"camera"};
  std::optional<ChildProcess> fPicture;
};

// FFmpeg, decoding until it is destroyed or the stream ends.
class Viewer {
 public:
  explicit Viewer(const std::string& url);

  size_t Frames() const;
  // Whether three more frames come, before it ends.
  bool Sees();
  bool IsWatching() { return fPlayer.IsRunning(); }
  std::string Errors() const { return fPlayer.Errors(); }

 private:
  ChildProcess fPlayer;
};

testing::AssertionResult FfmpegSees(const std::string& url);
// It must go on decoding through several polls of its node.
testing::AssertionResult GstreamerSees(const std::string& url);

// The reply to a DESCRIBE of a URL on this machine, or to a GET of an HTTP one, with no redirect followed.
struct Response {
  int status = 0;
  std::string location;
  std::string body;
};
Response Request(const std::string& url);

}  // namespace easy::test
