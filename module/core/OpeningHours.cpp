#include "module/core/OpeningHours.h"

#include <cctz/time_zone.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "os/Text.h"

namespace easy {
namespace {

constexpr int64_t kMinutesADay = int64_t{24} * 60;
constexpr std::array<std::string_view, 7> kDays{"mon", "tue", "wed", "thu", "fri", "sat", "sun"};

// Both give -1 for a mistake.
int64_t DayOf(std::string_view name) {
  const auto* day =
      std::ranges::find_if(kDays, [name](std::string_view each) { return EqualsIgnoringCase(each, name); });
  return day != kDays.end() ? day - kDays.begin() : -1;
}

int64_t MinuteOf(std::string_view time) {
  const size_t colon = time.find(':');
  if (colon > 2 || time.size() != colon + 3) return -1;
  const int64_t hour = ParseInteger(time.substr(0, colon)).value_or(-1);
  const int64_t minute = ParseInteger(time.substr(colon + 1)).value_or(-1);
  return hour < 0 || minute < 0 || minute > 59 || 60 * hour + minute > kMinutesADay ? -1 : 60 * hour + minute;
}

// Without the separator, both are the whole.
std::pair<std::string_view, std::string_view> Halves(std::string_view text, char separator) {
  const size_t at = text.find(separator);
  return {text.substr(0, at), at == std::string_view::npos ? text : text.substr(at + 1)};
}

}  // namespace

OpeningHours OpeningHours::Read(const ConfigSection& site) {
  std::string zoneName;
  std::vector<std::string> spans;
  site.Read("time_zone", zoneName);
  site.Read("hours", spans);
  OpeningHours hours;
  cctz::time_zone zone;
  if (zoneName.empty() ? site.Has("hours")
                       : zoneName.find_first_of(".:") != std::string::npos || zoneName.starts_with('/') ||
                             !cctz::load_time_zone(zoneName, &zone)) {
    site.Fail("time_zone", "must be a zone that this machine's tzdata has, such as Europe/Berlin or UTC");
  }
  if (site.Has("hours")) hours.fZone = std::make_shared<cctz::time_zone>(zone);
  for (const std::string& span : spans) {
    if (hours.Add(span)) continue;
    site.Fail("hours", fmt::format("has \"{}\"; write each as mon-fri 07:30-18:00 or sat 22:00-02:00", span));
  }
  return hours;
}

bool OpeningHours::IsOpen(std::chrono::system_clock::time_point when) const {
  if (!fZone) return true;
  const cctz::civil_second local = cctz::convert(when, *fZone);
  const auto day = static_cast<int64_t>(cctz::get_weekday(cctz::civil_day(local)));
  return fMinutes[day * kMinutesADay + int64_t{60} * local.hour() + local.minute()];
}

// A span that ends before it begins runs into the next day.
bool OpeningHours::Add(const std::string& span) {
  const auto [days, times] = Halves(span, ' ');
  const int64_t firstDay = DayOf(Halves(days, '-').first);
  const int64_t lastDay = DayOf(Halves(days, '-').second);
  const int64_t opens = MinuteOf(Halves(times, '-').first);
  const int64_t closes = MinuteOf(Halves(times, '-').second);
  if (std::min({firstDay, lastDay, opens, closes}) < 0 || opens == closes || opens == kMinutesADay)
    return false;
  for (int64_t day = firstDay; day <= lastDay + (lastDay < firstDay ? 7 : 0); ++day) {
    for (int64_t minute = opens; minute < closes + (closes < opens ? kMinutesADay : 0); ++minute)
      fMinutes.set((day * kMinutesADay + minute) % fMinutes.size());
  }
  return true;
}

}  // namespace easy
