#include "module/roles/events/RollCall.h"

#include "LuaScripts.h"

namespace easy {
namespace {

// A member of the roll is one of these letters and a name. A run's name is its writer and its node's id.
constexpr char kMedia = 'm', kControl = 'c', kRun = 'r';
constexpr Milliseconds kLongestGlance{500};

void AddAmendment(Args& amendments, const std::string& member, bool isUp) {
  EventPacker entry;
  if (member[0] != kRun) {
    entry.Add({.type = isUp ? Event::kNodeUp : Event::kNodeDown,
               .node = std::string_view(member).substr(1),
               .kind = member[0] == kMedia ? "media" : "control"},
              WallMilliseconds());
  }
  amendments.Add(isUp ? "+" : "-", member, entry.Take());
}

}  // namespace

RollCall::RollCall(Services& services, NodeTable& nodes, RecordStore& devices, EventLog& events)
    : fServices(services),
      fNodes(nodes),
      fScript({lua::events, lua::amend_roll}),
      fSweeper(services, devices, events),
      fWatcher(services.thread, [this] { return Watch(); }) {
  services.router.Observe(*this);
  OnForgotten();
  fWatcher.Wake();
}

void RollCall::Stop() { fIsStopped = true; }

void RollCall::OnForgotten() {
  Distrust();
  fNextCall = {};
}

// What keeps this node's key from Redis may keep the others' too.
void RollCall::Distrust() { fTrustedFrom = Now() + fServices.settings.nodeTtl; }

TimePoint RollCall::Watch() {
  if (fIsStopped) return TimePoint::max();
  if (!fServices.router.GetHealth().ready) Distrust();
  Members present = Present();
  if (!fIsBusy && (present != fSeen || Now() >= fNextCall)) {
    fSeen = std::move(present);
    ReadRoll();
  }
  return Now() + std::min(kLongestGlance, fServices.settings.nodeTtl / 4);
}

void RollCall::ReadRoll() {
  fIsBusy = true;
  fNextCall = Now() < fTrustedFrom ? fTrustedFrom : Now() + fServices.settings.nodeTtl;
  const std::string key = fServices.keys.Roll();
  fServices.router.Send(key, Args::Of("ZRANGE", key, 0, -1), fServices.Deadline(),
                        [this](const Result<Reply>& listed) {
                          if (!listed.Ok()) return Rest(listed.GetStatus());
                          Members roll;
                          for (size_t index = 0; index < listed->Size(); ++index)
                            roll.emplace((*listed)[index].Text());
                          Compare(roll);
                        });
}

RollCall::Members RollCall::Present() const {
  Members present;
  for (const Node* node : fNodes.MediaNodes()) present.insert(kMedia + node->address->name);
  for (const Node* node : fNodes.ControlNodes()) {
    present.insert(kControl + node->address->name);
    if (!node->writer.empty()) present.insert(kRun + node->writer + node->address->name);
  }
  return present;
}

// A table that is newer than the roll cannot undo what another node has just put right.
void RollCall::Compare(const Members& roll) {
  if (roll == fSeen && fServices.router.IsTracking()) return Amend(roll, fSeen);
  fNodes.DoubtAll();
  fNodes.WhenFresh(fServices.Deadline(), [this, roll](const Status& status) {
    status.Ok() ? Amend(roll, Present()) : Rest(status);
  });
}

void RollCall::Amend(const Members& roll, const Members& present) {
  if (!present.contains(kControl + fServices.identity.node)) Distrust();
  Args amendments;
  std::vector<Sweeper::Run> overRuns;
  for (const std::string& member : present) {
    if (!roll.contains(member)) AddAmendment(amendments, member, /*isUp=*/true);
  }
  for (const std::string& member : roll) {
    if (present.contains(member) || member.empty()) continue;
    if (member[0] == kRun && member.size() > Identity::kWriterSize) {
      overRuns.push_back(RunOf(member));
    } else if (Now() >= fTrustedFrom) {
      AddAmendment(amendments, member, /*isUp=*/false);
    }
  }
  fSweeper.Sweep(overRuns);
  Send(amendments);
}

Sweeper::Run RollCall::RunOf(const std::string& member) {
  const std::string writer = member.substr(1, Identity::kWriterSize);
  const std::string node = member.substr(1 + Identity::kWriterSize);
  const auto isOver = [this, writer, node] {
    const Node* successor = fNodes.FindControlNode(node);
    return !fIsStopped && Now() >= fTrustedFrom && writer != fServices.identity.writer &&
           (successor == nullptr || successor->writer != writer);
  };
  const auto strikeOff = [this, member] {
    Args amendment;
    AddAmendment(amendment, member, /*isUp=*/false);
    Send(amendment);
  };
  return {writer, node, isOver, strikeOff};
}

// With nothing to amend, this keeps the roll and the log alive.
void RollCall::Send(const Args& amendments) {
  const std::string key = fServices.keys.Roll();
  fServices.router.Send(fScript, key, Args::Of(EventLog::ScriptHead(fServices.keys, key), amendments),
                        fServices.Deadline(),
                        [this](const Result<Reply>& result) { Rest(result.GetStatus()); });
}

void RollCall::Rest(const Status& status) {
  fIsBusy = false;
  if (!status.Ok()) fNextCall = {};
}

}  // namespace easy
