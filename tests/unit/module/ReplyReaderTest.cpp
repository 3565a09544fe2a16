#include "module/redis/ReplyReader.h"

#include <gmock/gmock.h>

#include <random>

#include "module/redis/Args.h"

namespace easy {
namespace {

using testing::HasSubstr;

// Feeds `bytes` as a socket would, and gives the first failure.
Status FailureOf(std::string_view bytes) {
  ReplyReader reader;
  for (; !bytes.empty(); bytes.remove_prefix(std::min(bytes.size(), ReplyReader::kFeedBytes))) {
    reader.Feed(bytes.substr(0, ReplyReader::kFeedBytes));
    if (const auto next = reader.Next(); !next.Ok()) return next.GetStatus();
  }
  return {};
}

// A command has the wire form of an array of texts, so hiredis can judge our encoder.
TEST(ReplyReaderTest, AnyArgumentsComeBackWholeHoweverTheBytesAreSplit) {
  std::mt19937 random(7);
  for (int round = 0; round < 200; ++round) {
    std::vector<std::string> sent(1 + random() % 8);
    Args args;
    for (std::string& text : sent) {
      for (size_t size = random() % 40; size > 0; --size) text += "\r\n$*%s\0\xff 9"[random() % 10];
      args.Add(text);
    }
    std::string wire;
    args.WriteCommand(wire);

    ReplyReader reader;
    std::vector<std::string> received;
    for (size_t at = 0, step = 0; at < wire.size(); at += step) {
      step = 1 + random() % 9;
      reader.Feed(std::string_view(wire).substr(at, step));
      const Reply reply = reader.Next()->value_or(Reply());
      for (size_t index = 0; index < reply.Size(); ++index) received.emplace_back(reply[index].Text());
    }
    ASSERT_EQ(received, sent);
  }
}

TEST(ReplyReaderTest, WhatAReplyLacksReadsAsEmpty) {
  ReplyReader reader;
  reader.Feed("*4\r\n$4\r\nLoad\r\n$8\r\n[ERRFMT]\r\n$4\r\nPort\r\n$3\r\n554\r\n");
  const Reply reply = **reader.Next();
  EXPECT_EQ(reply.Field("Port").Integer(), 554);
  EXPECT_EQ(reply.Field("Load").Integer(), 0);
  EXPECT_EQ(reply.Field("IP").Text(), "");
  EXPECT_EQ(reply[9][9].Size(), 0u);
}

TEST(ReplyReaderTest, RefusesWhatIsPastItsLimits) {
  std::string nested;
  for (int depth = 0; depth < ReplyReader::kMaxDepth; ++depth) nested += "*1\r\n";
  EXPECT_TRUE(FailureOf(nested + ":1\r\n").Ok());
  const std::string endless = "$9000000000\r\n" + std::string(ReplyReader::kMaxTextBytes + 1, 'x');
  for (const std::string& bytes : {nested + "*1\r\n:1\r\n", std::string("*2147483647\r\n"), endless}) {
    EXPECT_THAT(FailureOf(bytes).Message(), HasSubstr("too large or too deeply nested"));
  }
  EXPECT_THAT(FailureOf("HTTP/1.1 400 Bad Request\r\n").Message(), HasSubstr("not in the Redis protocol"));
}

}  // namespace
}  // namespace easy
