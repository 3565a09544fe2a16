#include "module/roles/nodes/NodeScanner.h"

namespace easy {
namespace {

constexpr int64_t kKeysPerStep = 1000;
constexpr Milliseconds kSearchPause{1};
constexpr Milliseconds kRescanPause{20};
constexpr Milliseconds kRescanInterval{2000};
constexpr Milliseconds kPauseAfterFailure{500};

}  // namespace

NodeScanner::NodeScanner(Services& services, std::function<void(std::string_view)> onKey,
                         std::function<void()> onEnd)
    : fRouter(services.router),
      fOnKey(std::move(onKey)),
      fOnEnd(std::move(onEnd)),
      fStepper(services.thread, [this] { return Step(); }) {
  for (const char literal : services.keys.Prefix()) fPattern += {'\\', literal};
  fPattern += "Easy[CD:][Ma]*";  // EasyCMS:, EasyDarwin: and Easy:MediaNode:, in one pattern
}

void NodeScanner::Restart() {
  ++fPass;
  fIsSearching = fIsOwed = true;
  fMastersLeft.clear();
  fNextStep = {};
  fStepper.Wake();
}

TimePoint NodeScanner::Step() {
  if (Now() < fNextStep) return fNextStep;
  if (fMastersLeft.empty()) {
    if (!fIsOwed && fRouter.IsTracking()) return fNextStep = Now() + kRescanInterval;
    fMastersLeft = fRouter.MasterSlots();
    if (fMastersLeft.empty()) fMastersLeft = {0};
    fCursor = "0";
  }
  fRouter.Send(std::make_unique<Request>(
      Request{.args = Args::Of("SCAN", fCursor, "MATCH", fPattern, "COUNT", kKeysPerStep),
              .slot = fMastersLeft.back(),
              .deadline = Now() + fRouter.Options().timeout,
              .done = [this, pass = fPass](const Result<Reply>& page) {
                if (pass == fPass) OnPage(page);
              }}));
  return fNextStep = TimePoint::max();
}

void NodeScanner::OnPage(const Result<Reply>& page) {
  if (page.Ok()) {
    for (size_t index = 0; index < (*page)[1].Size(); ++index) fOnKey((*page)[1][index].Text());
    fCursor = (*page)[0].IsText() ? (*page)[0].Text() : "0";
    if (fCursor == "0") fMastersLeft.pop_back();
  } else {
    fMastersLeft.clear();
  }
  fNextStep = Now() + (fMastersLeft.empty() ? kRescanInterval : fIsSearching ? kSearchPause : kRescanPause);
  if (!page.Ok()) fNextStep = Now() + kPauseAfterFailure;
  fStepper.Wake();
  if (!fMastersLeft.empty()) return;
  fIsOwed = !page.Ok();
  fIsSearching = false;
  fOnEnd();
}

}  // namespace easy
