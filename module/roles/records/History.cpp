#include "module/roles/records/History.h"

#include <algorithm>

namespace easy {
namespace {

constexpr size_t kRememberedSessions = 16;

}  // namespace

bool History::IsOver(uint64_t session) const { return std::ranges::find(fOver, session) != fOver.end(); }

void History::MarkOver(uint64_t session) {
  if (session == Claim::kAnonymous || IsOver(session)) return;
  if (fOver.size() == kRememberedSessions) fOver.erase(fOver.begin());
  fOver.push_back(session);
}

// The highest stamp is never the one to make room, as it ends all lower ones too.
Farewell& History::Add(Farewell farewell) {
  MarkOver(farewell.claim.session);
  std::erase_if(fFarewells, [&farewell, now = Now()](const Farewell& earlier) {
    if (earlier.claim.session != farewell.claim.session || earlier.holder != farewell.holder) {
      return now >= earlier.expiry;
    }
    farewell.claim.stamp = std::max(farewell.claim.stamp, earlier.claim.stamp);
    farewell.isUntold = farewell.isUntold || earlier.isUntold;
    return true;
  });
  if (fFarewells.size() == kRememberedSessions) {
    const auto highest =
        std::ranges::max_element(fFarewells, {}, [](const Farewell& kept) { return kept.claim.stamp; });
    fFarewells.erase(fFarewells.begin() + (highest == fFarewells.begin() ? 1 : 0));
  }
  return fFarewells.emplace_back(std::move(farewell));
}

Farewell* History::FirstUnconfirmed() {
  const auto found = std::ranges::find_if(
      fFarewells, [](const Farewell& farewell) { return !farewell.isConfirmed && Now() < farewell.expiry; });
  return found != fFarewells.end() ? &*found : nullptr;
}

bool History::HasUntold() const { return std::ranges::any_of(fFarewells, &Farewell::isUntold); }

void History::DropAnonymous() {
  std::erase_if(fFarewells, [](const Farewell& kept) { return kept.claim.session == Claim::kAnonymous; });
}

void History::DoubtFarewells() {
  for (Farewell& farewell : fFarewells) farewell.isConfirmed = false;
}

}  // namespace easy
