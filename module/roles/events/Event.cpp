#include "module/roles/events/Event.h"

#include <algorithm>
#include <array>
#include <utility>

#include "EasyViews.h"
#include "module/roles/Packing.h"

namespace easy {
namespace {

constexpr std::array<std::pair<char, std::string_view>, 10> kNames = {
    {{Event::kDeviceOnline, "device_online"},
     {Event::kDeviceMoved, "device_moved"},
     {Event::kDeviceOffline, "device_offline"},
     {Event::kStreamUp, "stream_up"},
     {Event::kStreamDown, "stream_down"},
     {Event::kNodeUp, "node_up"},
     {Event::kNodeDown, "node_down"},
     {Event::kAlertRaised, "alert_raised"},
     {Event::kAlertCleared, "alert_cleared"},
     {Event::kEventsLost, "events_lost"}}};

std::string_view NameOf(char type) {
  const auto* found = std::ranges::find(kNames, type, &std::pair<char, std::string_view>::first);
  return found != kNames.end() ? found->second : "unknown";
}

bool IsPlain(const Event& event) {
  return event.channel == 0 && event.formerNode.empty() && event.site.empty() && event.kind.empty();
}

}  // namespace

// Each event is a head and a serial. An empty head repeats the one before.
void EventPacker::Unpack(std::string_view packed, std::vector<Easy_Event>& events) {
  Easy_Event event{.type = Text(NameOf(0))};
  for (Unpacker rest(packed); !rest.AtEnd();) {
    if (Unpacker head(rest.Text()); !head.AtEnd()) {
      const std::string_view type = head.Text();
      event = {.type = Text(NameOf(type.empty() ? '\0' : type[0])),
               .at_ms = head.Integer(),
               .channel = head.Integer(),
               .node = Text(head.Text()),
               .former_node = Text(head.Text()),
               .site = Text(head.Text()),
               .kind = Text(head.Text())};
    }
    event.serial = Text(rest.Text());
    events.push_back(event);
  }
}

void EventPacker::Add(const Event& event, int64_t atMs) {
  std::string head;
  if (!IsLikeTheLast(event, atMs)) {
    Pack(head, std::string(1, event.type));
    Pack(head, atMs);
    Pack(head, event.channel);
    // An old server may have left any bytes for a node's name.
    for (const std::string_view text : {event.node, event.formerNode, event.site, event.kind})
      Pack(head, ToUtf8(text));
    fType = event.type;
    fAtMs = atMs;
    fNode = event.node;
    fWasPlain = IsPlain(event);
  }
  Pack(fPacked, head);
  Pack(fPacked, event.serial);
}

std::string EventPacker::Take() {
  fWasPlain = false;
  return std::exchange(fPacked, {});
}

bool EventPacker::IsLikeTheLast(const Event& event, int64_t atMs) const {
  return fWasPlain && IsPlain(event) && event.type == fType && atMs == fAtMs && event.node == fNode;
}

}  // namespace easy
