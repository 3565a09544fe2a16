#include "module/roles/viewing/ViewRecord.h"

#include "EasyViews.h"
#include "LuaScripts.h"
#include "module/roles/Packing.h"

namespace easy {
namespace {

constexpr Milliseconds kLife = std::chrono::days(30);
constexpr Milliseconds kPauseAfterFailure{500};
constexpr size_t kMaxWaiting = 100'000;
constexpr size_t kMostAtOnce = 128;

}  // namespace

ViewRecord::ViewRecord(Services& services)
    : fServices(services),
      fScript({lua::record_views}),
      fWriter(services.thread, [this] { return Write(); }) {}

std::string ViewRecord::Encode(const Easy_View& view) {
  std::string entry;
  Pack(entry, view.started_at_ms);
  Pack(entry, View(view.viewer));
  Pack(entry, View(view.serial));
  Pack(entry, view.channel);
  for (const Easy_Text text : {view.address, view.protocol, view.node}) Pack(entry, View(text));
  return entry;
}

Easy_View ViewRecord::Decode(std::string_view entry) {
  Unpacker fields(entry);
  return {fields.Integer(),    Text(fields.Text()), Text(fields.Text()), fields.Integer(),
          Text(fields.Text()), Text(fields.Text()), Text(fields.Text())};
}

void ViewRecord::Add(std::string entry) {
  if (fServices.settings.recordedViews == 0 || fWaiting.size() >= kMaxWaiting) return;
  fWaiting.push_back(std::move(entry));
  fWriter.Wake();
}

TimePoint ViewRecord::Write() {
  if (fIsWriting || fWaiting.empty()) return TimePoint::max();
  if (Now() < fRetryAt) return fRetryAt;
  const std::string key = fServices.keys.Views();
  auto request = std::make_unique<Request>(
      Request{.script = &fScript,
              .args = Args::Of(1, key, fServices.settings.recordedViews, kLife.count()),
              .slot = SlotOf(key),
              .deadline = fServices.Deadline(),
              .repeatable = false});
  const auto count = static_cast<ptrdiff_t>(std::min(fWaiting.size(), kMostAtOnce));
  for (ptrdiff_t index = 0; index < count; ++index) request->args.Add(fWaiting[index]);
  request->done = [this, count](const Result<Reply>& written) {
    fIsWriting = false;
    if (written.Ok()) {
      fWaiting.erase(fWaiting.begin(), fWaiting.begin() + count);
    } else {
      fRetryAt = Now() + kPauseAfterFailure;
    }
    fWriter.Wake();
  };
  fIsWriting = true;
  fServices.router.Send(std::move(request));
  return TimePoint::max();
}

}  // namespace easy
