#include "module/roles/streams/Placement.h"

#include "LuaScripts.h"

namespace easy {

Placement::Placement(Services& services, NodeTable& nodes)
    : fServices(services),
      fNodes(nodes),
      fTracker(services.router, {lua::clock, lua::reservations, lua::track_reservations}) {}

void Placement::Place(std::string_view liveKey, std::string_view kind, std::string_view voidNode,
                      TimePoint deadline, ReplyCallback done) {
  const std::string reservation = fServices.keys.Reservation(liveKey);
  Batcher::Input& input = PlacerFor(kind).Join(reservation, deadline, std::move(done));
  input.keys.Add(reservation);
  input.args.Add(voidNode);
}

void Placement::OnArrived(std::string_view liveKey, std::string_view node, TimePoint deadline,
                          ReplyCallback done) {
  Track("arrived", liveKey, node, deadline, std::move(done));
}

void Placement::OnLoadReported(std::string_view node, TimePoint deadline, ReplyCallback done) {
  Track("reported", "", node, deadline, std::move(done));
}

void Placement::OnEnded(std::string_view liveKey, std::string_view node, TimePoint deadline,
                        ReplyCallback done) {
  Track("ended", liveKey, node, deadline, std::move(done));
}

void Placement::Survey(TimePoint deadline, std::function<void(const Result<Loads>&)> done) {
  fNodes.WhenFresh(deadline, [this, deadline, done = std::move(done)](const Status& fresh) {
    if (!fresh.Ok()) return done(fresh);
    const auto loads = std::make_shared<Loads>();
    for (const Node* node : fNodes.MediaNodes()) loads->push_back({*node});
    const Gather counts(loads->size(), [loads, done](const Status& counted) {
      done(counted.Ok() ? Result<Loads>(std::move(*loads)) : counted);
    });
    for (Load& load : *loads) {
      Track("count", "", load.node.address->name, deadline, [&load, counts](const Result<Reply>& reserved) {
        if (reserved.Ok()) load.reserved = reserved->Integer();
        counts.Arrive(reserved.GetStatus());
      });
    }
  });
}

// Kinds that no node has share one, so that callers cannot make many.
Batcher& Placement::PlacerFor(std::string_view kind) {
  if (!kind.empty() && !fPlacers.contains(kind) &&
      std::ranges::count(fNodes.MediaNodes(), kind, &Node::kind) == 0) {
    kind = "\n";
  }
  if (const auto known = fPlacers.find(kind); known != fPlacers.end()) return *known->second;
  std::unique_ptr<Batcher>& placer = fPlacers[std::string(kind)];
  placer = std::make_unique<Batcher>(
      fServices.router,
      std::initializer_list<std::string_view>{lua::clock, lua::reservations, lua::place_streams},
      [this, only = std::string(kind)](Batcher::Input& input) { AddCandidates(input, only); });
  return *placer;
}

// In the order of their names, which settles ties.
void Placement::AddCandidates(Batcher::Input& input, std::string_view kind) const {
  std::vector<const Node*> nodes = fNodes.MediaNodes();
  std::erase_if(nodes, [&](const Node* node) {
    return !node->IsOf(kind) || fNodes.GetDrains().IsDraining(node->address->name);
  });
  input.args.Add(fServices.settings.reservationTtl.count(), std::ssize(nodes));
  for (const Node* node : nodes) {
    input.keys.Add(fServices.keys.Reservations(node->address->name));
    input.args.Add(node->address->name, node->load, node->weight, node->capacity);
  }
}

void Placement::Track(std::string_view event, std::string_view liveKey, std::string_view node,
                      TimePoint deadline, ReplyCallback done) {
  const std::string set = fServices.keys.Reservations(node);
  Batcher::Input& input = fTracker.Join(set, deadline, std::move(done));
  input.keys.Add(set, liveKey.empty() ? set : fServices.keys.Reservation(liveKey));
  input.args.Add(event, node);
}

}  // namespace easy
