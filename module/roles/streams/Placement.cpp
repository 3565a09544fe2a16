#include "module/roles/streams/Placement.h"

#include "LuaScripts.h"

namespace easy {

Placement::Placement(Services& services, NodeTable& nodes)
    : fServices(services),
      fNodes(nodes),
      fPlacer(services.router, {lua::reservations, lua::place_streams},
              [this](Batcher::Input& input) { AddCandidates(input); }),
      fTracker(services.router, {lua::reservations, lua::track_reservations}) {}

void Placement::Place(std::string_view liveKey, std::string_view voidNode, TimePoint deadline,
                      ReplyCallback done) {
  const std::string reservation = fServices.keys.Reservation(liveKey);
  Batcher::Input& input = fPlacer.Join(reservation, deadline, std::move(done));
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

void Placement::CountReserved(std::string_view node, TimePoint deadline, ReplyCallback done) {
  Track("count", "", node, deadline, std::move(done));
}

// In the order of their names, which settles ties.
void Placement::AddCandidates(Batcher::Input& input) const {
  std::vector<const Node*> nodes = fNodes.MediaNodes();
  std::erase_if(nodes,
                [this](const Node* node) { return fNodes.GetDrains().IsDraining(node->address->name); });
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
