#include <gmock/gmock.h>

#include <filesystem>
#include <memory>
#include <thread>

#include "os/Clock.h"
#include "os/Endpoint.h"
#include "os/File.h"
#include "os/OSMutex.h"
#include "os/OSQueue.h"
#include "os/Text.h"
#include "tests/support/Eventually.h"
#include "tests/support/TempDir.h"

namespace easy::test {
namespace {

using testing::HasSubstr;
namespace fs = std::filesystem;

struct Item {
  char name;
  OSQueueElem<Item> elem{this};
};

class OSQueueTest : public testing::Test {
 protected:
  OSQueueTest() {
    for (Item& item : fItems) fQueue.EnQueue(item.elem);
  }

  static std::string Drain(OSQueue<Item>& queue) {
    std::string names;
    while (const Item* item = queue.DeQueue()) names += item->name;
    EXPECT_EQ(queue.GetLength(), 0u);
    return names;
  }

  Item fItems[4] = {{'a'}, {'b'}, {'c'}, {'d'}};
  OSQueue<Item> fQueue;
};

TEST_F(OSQueueTest, IsFirstInFirstOut) {
  EXPECT_EQ(fQueue.GetLength(), 4u);
  EXPECT_EQ(fQueue.GetHead(), &fItems[0]);
  EXPECT_EQ(Drain(fQueue), "abcd");
  EXPECT_EQ(fQueue.GetHead(), nullptr);
}

TEST_F(OSQueueTest, AMemberQueuedAgainKeepsItsPlace) {
  fQueue.EnQueue(fItems[1].elem);
  EXPECT_EQ(Drain(fQueue), "abcd");
}

TEST_F(OSQueueTest, AnyMemberCanLeaveAndRejoinAtTheTail) {
  for (const int place : {3, 0, 2}) {
    fItems[place].elem.Remove();
    fItems[place].elem.Remove();
    fQueue.EnQueue(fItems[place].elem);
  }
  EXPECT_EQ(Drain(fQueue), "bdac");
}

TEST_F(OSQueueTest, AnElementStandsInOneQueueAtMost) {
  OSQueue<Item> other;
  other.EnQueue(fItems[2].elem);
  EXPECT_EQ(Drain(fQueue), "abd");
  EXPECT_EQ(Drain(other), "c");
}

TEST_F(OSQueueTest, ElementAndQueueMayDieInEitherOrder) {
  {
    Item brief{'e'};
    fQueue.EnQueue(brief.elem);
  }
  std::make_unique<OSQueue<Item>>()->EnQueue(fItems[0].elem);
  EXPECT_FALSE(fItems[0].elem.IsMemberOfAnyQueue());
  EXPECT_EQ(Drain(fQueue), "bcd");
}

TEST(OSMutexTest, KeepsOthersOutUntilTheLockerEnds) {
  OSMutex mutex;
  const auto othersCanLock = [&mutex] {
    bool locked = false;
    std::thread([&] {
      locked = mutex.TryLock();
      if (locked) mutex.Unlock();
    }).join();
    return locked;
  };
  {
    const OSMutexLocker locker(mutex);
    EXPECT_FALSE(othersCanLock());
  }
  EXPECT_TRUE(othersCanLock());
}

TEST(ClockTest, ADelayIsRoundedUpAndNeverZero) {
  const TimePoint now = Now();
  EXPECT_EQ(MillisecondsUntil(now + 2001us, now), 3);
  EXPECT_EQ(MillisecondsUntil(now + 2ms, now), 2);
  EXPECT_EQ(MillisecondsUntil(now, now), 1);
  EXPECT_EQ(MillisecondsUntil(now - 1h, now), 1);
}

TEST(EndpointTest, PrintsWhatItParsed) {
  for (const char* text : {"redis-1.example.org:7000", "127.0.0.1:65535", "[::1]:1", "[fe80::1%eth0]:7000"}) {
    const Result<Endpoint> endpoint = Endpoint::Parse(text);
    ASSERT_TRUE(endpoint.Ok()) << text;
    EXPECT_EQ(endpoint->ToString(), text);
  }
}

TEST(EndpointTest, TakesTheDefaultPortOnlyWhenNoneIsWritten) {
  EXPECT_EQ(*Endpoint::Parse("host", 7), (Endpoint{"host", 7}));
  EXPECT_EQ(*Endpoint::Parse("[::1]", 7), (Endpoint{"::1", 7}));
  EXPECT_EQ(*Endpoint::Parse("host:8", 7), (Endpoint{"host", 8}));
  EXPECT_FALSE(Endpoint::Parse("host").Ok());
}

TEST(EndpointTest, RefusesAnythingElseAndShowsTheForm) {
  for (const char* text : {"", ":1", "host:", "host:65536", "host:-1", "host:1x", "::1", "[::1", "[]:1",
                           "a b:1", "user@host:1", "host/0"}) {
    EXPECT_THAT(Endpoint::Parse(text, 7).GetStatus().Message(), HasSubstr("host:port")) << text;
  }
}

TEST(TextTest, AnIntegerIsTheWholeTextInDecimal) {
  EXPECT_EQ(ParseInteger("010"), 10);
  EXPECT_EQ(ParseInteger("-9223372036854775808"), INT64_MIN);
  for (const char* text : {"", " 1", "1 ", "0x10", "1.5", "[ERRFMT]", "9223372036854775808"}) {
    EXPECT_EQ(ParseInteger(text), std::nullopt) << text;
  }
}

TEST(TextTest, Utf8ExcludesCutOverlongAndSurrogateForms) {
  EXPECT_TRUE(IsUtf8("幼儿园 🎥"));
  for (const char* text : {"\xE5\xB9", "\xC0\xAF", "\xED\xA0\x80", "\xFF"}) EXPECT_FALSE(IsUtf8(text));
}

TEST(TextTest, RandomHexIsNewEachTime) {
  EXPECT_THAT(RandomHex(16), testing::MatchesRegex("[0-9a-f]{32}"));
  EXPECT_NE(RandomHex(16), RandomHex(16));
}

class FileTest : public testing::Test {
 protected:
  TempDir fFolder;
  const std::string fPath = fFolder.Path("file");
};

TEST_F(FileTest, ReadsUpToTheLimitAndNoFurther) {
  const std::string content(40000, '\0');
  fFolder.Write("file", content);
  EXPECT_EQ(*ReadFile(fPath, content.size()), content);
  EXPECT_EQ(ReadFile(fPath, content.size() - 1).GetStatus().GetCode(), Status::kTooLarge);
}

TEST_F(FileTest, TellsAMissingFileFromAnUnreadableOne) {
  EXPECT_EQ(ReadFile(fPath, 1).GetStatus().GetCode(), Status::kNotFound);
  EXPECT_THAT(ReadFile(fPath, 1).GetStatus().Message(), HasSubstr(fPath));
  EXPECT_EQ(ReadFile(fFolder.Path(), 1).GetStatus().GetCode(), Status::kFailed);
}

TEST_F(FileTest, AWriteReplacesTheFileAndHidesItFromOthers) {
  fFolder.Write("file", "old and longer");
  ASSERT_TRUE(WriteFileAtomically(fPath, "new").Ok());
  EXPECT_EQ(fFolder.Read("file"), "new");
  EXPECT_EQ(fs::status(fPath).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(FileTest, AFailedWriteLeavesNoDraft) {
  fs::create_directory(fPath);
  EXPECT_THAT(WriteFileAtomically(fPath, "new").Message(), HasSubstr(fPath));
  EXPECT_EQ(std::distance(fs::directory_iterator(fFolder.Path()), {}), 1);
}

TEST_F(FileTest, ALockLastsAsLongAsItsDescriptor) {
  Result<FileDescriptor> lock = LockFile(fPath);
  FileDescriptor moved = std::move(*lock);
  *lock = FileDescriptor();
  EXPECT_EQ(LockFile(fPath).GetStatus().GetCode(), Status::kExhausted);
  moved = FileDescriptor();
  EXPECT_TRUE(LockFile(fPath).Ok());
}

}  // namespace
}  // namespace easy::test
