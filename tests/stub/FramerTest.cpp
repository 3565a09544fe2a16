#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "streaming_stub/device_link/LinkRules.h"
#include "streaming_stub/device_link/Message.h"
#include "tests/fuzz/FramerCheck.h"

namespace easy::test {
namespace {

using stub::Frame;
using testing::HasSubstr;

// Streams of frames in every spelling that peers use, with bodies that look like heads.
class RandomStream {
 public:
  explicit RandomStream(unsigned seed) : fRandom(seed) {
    for (size_t count = 1 + Below(5); count > 0; --count) AddFrame();
  }

  size_t Below(size_t limit) { return fRandom() % limit; }

  std::string bytes;
  std::vector<Frame> frames;

 private:
  std::string OneOf(const std::vector<std::string>& choices) { return choices[Below(choices.size())]; }

  void AddFrame() {
    Frame& frame = frames.emplace_back(Frame{OneOf({"", "GET", "POST"})});
    const std::string end = OneOf({"\r\n", "\n"});
    if (!frame.method.empty()) frame.target = OneOf({"/", "/api/v1/x?a=b c"});
    for (size_t parts = Below(6); parts > 0; --parts) {
      frame.body +=
          OneOf({"\r\n\r\n", "Content-Length: 9", "{}", std::string(1, '\0'), std::string(300, '\xff')});
    }
    bytes += OneOf({"", "\r\n", std::string(1, '\0')});
    bytes += frame.method.empty() ? OneOf({"HTTP/1.1 200 OK", "HTTP/1.0 404 Not Found"})
                                  : fmt::format("{} {} HTTP/1.1", frame.method, frame.target);
    bytes += end + OneOf({"", "Server: a:b" + end});
    if (!frame.body.empty() || Below(2) == 0) {
      bytes += OneOf({"Content-Length: ", "content-length:", "CONTENT-LENGTH :\t"}) +
               std::to_string(frame.body.size()) + end;
    }
    bytes += end + frame.body;
  }

  std::mt19937 fRandom;
};

TEST(FramerTest, FramesComeOutAsTheyWentInHoweverTheStreamIsSplit) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    RandomStream stream(seed);
    for (const size_t piece : {size_t{1}, 2 + stream.Below(100), stream.bytes.size()}) {
      ASSERT_TRUE(FrameInPieces(stream.bytes, piece) == Framed{stream.frames})
          << "seed " << seed << ", piece " << piece;
    }
  }
}

TEST(FramerTest, ADamagedStreamEndsAlikeHoweverItIsSplit) {
  size_t refused = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    RandomStream stream(seed);
    for (int i = 0; i < 3; ++i)
      stream.bytes[stream.Below(stream.bytes.size())] = "\n: 9\xff"[stream.Below(5)];
    const Framed whole = FrameInPieces(stream.bytes, stream.bytes.size());
    ASSERT_TRUE(FrameInPieces(stream.bytes, 1 + stream.Below(9)) == whole) << "seed " << seed;
    refused += whole.failure.empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 100U);
}

TEST(FramerTest, RefusesWhatItCannotFrameBeforeAnyBodyComes) {
  const std::string start = "POST / HTTP/1.1\r\n";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"hello\r\n", "does not begin with"},
      {start + "Content-Length: -1\r\n", "one whole number"},
      {start + "Content-Length: 99999999999999999999\r\n", "one whole number"},
      {start + "Content-Length: 1\r\nContent-Length: 2\r\n", "one whole number"},
      {start + "Content-Length: 4194305\r\n", "body is larger"},
      {start + "Transfer-Encoding: chunked\r\n", "send Content-Length"},
      {start + "no colon\r\n", "no colon"},
      {start + std::string(stub::kMaxHeadBytes, 'x'), "head is larger"},
      {std::string(stub::kMaxHeadBytes + 1, '\n'), "head is larger"},
  };
  for (const auto& [stream, failure] : cases)
    EXPECT_THAT(FrameInPieces(stream, 100).failure, HasSubstr(failure));
}

TEST(FramerTest, AMessageMayBeInGb18030OrInNoEncodingAtAll) {
  const auto nameOf = [](const std::string& name) {
    const Result<stub::Message> message = stub::Message::Parse(
        R"({"EasyDarwin":{"Header":{"MessageType":"A"},"Body":{"Name":")" + name + "\"}}}");
    return message.Ok() ? stub::Scalar(message->body, "Name") : "refused";
  };
  EXPECT_EQ(nameOf("大门"), "大门");
  EXPECT_EQ(nameOf("\xb4\xf3\xc3\xc5"), "大门");
  EXPECT_EQ(nameOf("Caf\xe9"), "Caf\uFFFD");
  EXPECT_EQ(nameOf("大门\xe5\xa4"), "大门");
  EXPECT_EQ(nameOf("\xd5\x5c"), "誠");
  EXPECT_EQ(nameOf("a\tb\\ud83d\\\""), "a b\uFFFD\"");
  EXPECT_EQ(nameOf("仓库\",\"Tag\":\"\xb4\xf3\xc3\xc5"), "仓库") << "beside a name in GB18030";
  for (const char* cut : {"\xe9", "{\xf0\x9f", "\"\xe5\xa4"}) EXPECT_FALSE(stub::Message::Parse(cut).Ok());
}

TEST(LinkRulesTest, ANetworkHoldsExactlyItsRange) {
  const auto holds = [](const char* network, const char* address) {
    return stub::Network::Parse(network).value().Contains(stub::IpAddress::Parse(address).value());
  };
  EXPECT_TRUE(holds("10.16.0.0/12", "10.31.255.255"));
  EXPECT_FALSE(holds("10.16.0.0/12", "10.32.0.0"));
  EXPECT_TRUE(holds("10.0.0.1", "::ffff:10.0.0.1"));
  EXPECT_FALSE(holds("10.0.0.1", "10.0.0.2"));
  EXPECT_FALSE(holds("0.0.0.0/0", "2001:db8::1"));
  EXPECT_TRUE(holds("2001:db8::/31", "2001:db9::1"));
  for (const char* bad : {"10.0.0.0/33", "10.0.0.0/", "10/8", "::/129", "lan"})
    EXPECT_FALSE(stub::Network::Parse(bad));
}

TEST(LinkRulesTest, ADeviceNeedsTheSecretOrElseATrustedAddress) {
  const stub::IpAddress inside = stub::IpAddress::Parse("10.0.0.1").value();
  stub::LinkRules rules{.trustedNetworks = {stub::Network::Parse("10.0.0.0/8").value()}};
  EXPECT_TRUE(rules.AdmitsDevice(inside, "anything"));
  EXPECT_FALSE(rules.AdmitsDevice(stub::IpAddress::Parse("192.0.2.1").value(), ""));
  rules.secret = "s3";
  EXPECT_FALSE(rules.AdmitsDevice(inside, ""));
  EXPECT_TRUE(rules.AdmitsDevice(stub::IpAddress::Parse("192.0.2.1").value(), "s3"));
}

}  // namespace
}  // namespace easy::test
