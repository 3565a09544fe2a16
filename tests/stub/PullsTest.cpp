#include <gtest/gtest.h>

#include "streaming_stub/video/SourceGuard.h"

namespace easy::test {
namespace {

const stub::CameraId kGate{"gate", 1};

TEST(PullsTest, OneThatIsStartingKeepsItsSource) {
  stub::Pulls pulls;
  const TimePoint before = Now() - Milliseconds(1);
  pulls.Begin("a", kGate, "old");
  pulls.KeepOnly("a", {}, before);
  pulls.KeepOnly("b", {}, Now());
  EXPECT_FALSE(pulls.BeganWith("a", kGate, "corrected"));
}

TEST(PullsTest, OneThatNeverCameOrHasEndedIsNotHeldAgainstTheNext) {
  stub::Pulls pulls;
  const TimePoint before = Now() - Milliseconds(1);
  pulls.Begin("a", kGate, "old");
  pulls.KeepOnly("a", {}, Now());
  EXPECT_TRUE(pulls.BeganWith("a", kGate, "corrected"));
  pulls.KeepOnly("a", {kGate}, Now());
  EXPECT_FALSE(pulls.BeganWith("a", kGate, "moved"));
  pulls.KeepOnly("a", {}, before);
  EXPECT_TRUE(pulls.BeganWith("a", kGate, "moved"));
}

}  // namespace
}  // namespace easy::test
