#include "module/core/Cameras.h"

#include <gmock/gmock.h>

namespace easy {
namespace {

using namespace std::chrono;
using testing::HasSubstr;

std::string MistakeIn(const std::string& yaml) {
  const ConfigSection top = ConfigSection::Parse(yaml, "f");
  const Cameras cameras(top);
  return top.Finish().GetStatus().Message();
}

TEST(CamerasTest, NamesTheLineAndKeyOfAMistakeButNoPassword) {
  for (const auto& [yaml, mistake] : std::map<std::string, std::string>{
           {"cameras:\n- {serial: a}\n- {serail: b}",
            "f:3: cameras[1].serail is not a known key; did you mean serial?"},
           {"cameras:\n- {serial: a}\n- {serial: a, channel: 1}", "f:3: cameras[1].serial and channel"},
           {"cameras: [{serial: a/b}]", "without /"},
           {"cameras: [gate]", "cameras[0] must hold keys"},
           {"cameras: {serial: a}", "cameras must be a list"},
           {"cameras: [{serial: a, source: 'http://u:s3cret@h/'}]", "source must be rtsp://"},
           {"cameras: [{serial: a, source: 'rtsp://u:s3cret#1@h/'}]", "%23"},
           {"sites: [{name: north}]\ncameras: [{serial: a, site: nroth}]", "site is not among sites"},
           {"sites: [{name: n, hours: [mon 08:00-09:00]}]", "time_zone must be"},
           {"sites: [{name: n, time_zone: Mars/Olympus}]", "time_zone must be"},
           {"sites: [{name: n, time_zone: 'file:UTC'}]", "time_zone must be"},
           {"sites: [{name: n, time_zone: UTC, hours: [mon 8-9]}]", "mon-fri 07:30-18:00"},
           {"sites: [{name: n, time_zone: UTC, hours: [mon 08:00-24:01]}]", "mon-fri 07:30-18:00"}}) {
    EXPECT_THAT(MistakeIn(yaml), testing::AllOf(HasSubstr(mistake), testing::Not(HasSubstr("s3cret"))));
  }
  EXPECT_EQ(MistakeIn("cameras: [{serial: a, site: n, source: 'rtsp://u:p%40@[::1]:554/x?a=1&b=2'}]"), "");
}

TEST(CamerasTest, HoursFollowTheSitesClockThroughSummerTimeAndMidnight) {
  const Cameras cameras(ConfigSection::Parse(
      "sites: [{name: n, time_zone: Europe/Berlin, hours: [Mon-Fri 7:30-18:00, sun 22:00-02:00]}]", "f"));
  const auto isOpen = [&](year_month_day date, minutes utc) {
    return cameras.FindSite("n")->hours.IsOpen(sys_days(date) + utc);
  };
  EXPECT_FALSE(isOpen(2026y / January / 5, 6h + 29min));  // a Monday
  EXPECT_TRUE(isOpen(2026y / January / 5, 6h + 30min));
  EXPECT_TRUE(isOpen(2026y / January / 9, 16h + 59min));
  EXPECT_FALSE(isOpen(2026y / January / 9, 17h));
  EXPECT_FALSE(isOpen(2026y / January / 10, 12h));
  EXPECT_TRUE(isOpen(2026y / July / 6, 5h + 30min));
  EXPECT_FALSE(isOpen(2026y / July / 6, 16h));
  EXPECT_TRUE(isOpen(2026y / January / 5, 59min));
  EXPECT_FALSE(isOpen(2026y / January / 5, 1h));
}

}  // namespace
}  // namespace easy
