#include "tests/support/Records.h"

#include "EasyViews.h"

namespace easy::test {
namespace {

std::string Own(Easy_Text text) { return std::string(View(text)); }

Channel Own(const Easy_Channel& channel) { return {channel.channel, Own(channel.name), channel.online}; }

MediaNode Own(const Easy_MediaNode& node) {
  return {Own(node.node), Own(node.ip),  node.http_port, node.rtsp_port, node.load,
          node.weight,    node.capacity, Own(node.kind), node.reserved,  node.draining};
}

template <typename Item, typename Value>
std::vector<Value> OwnAll(Easy_List list, Value (*own)(const Item&)) {
  std::vector<Value> items;
  for (size_t i = 0; i < list.count; ++i) items.push_back(own(At<Item>(list, i)));
  return items;
}

}  // namespace

Device Own(const Easy_Device& device) {
  return {Own(device.serial),
          Own(device.session),
          Own(device.type),
          Own(device.device_type),
          Own(device.name),
          Own(device.tag),
          OwnAll<Easy_Channel>(device.channels, Own),
          Own(device.node)};
}

DevicePage Own(const Easy_ListDevices_Result& page) {
  return {OwnAll<Easy_Device>(page.devices, Own), Own(page.next_cursor)};
}

bool Own(const Easy_DelDevice_Result& result) { return result.removed; }

ControlNode Own(const Easy_GetAssociatedCMS_Result& node) {
  return {Own(node.node), Own(node.ip), node.port};
}

std::vector<MediaNode> Own(const Easy_ListMediaNodes_Result& list) {
  return OwnAll<Easy_MediaNode>(list.nodes, Own);
}

Route Own(const QTSS_GetAssociatedDarwin_Result& route) {
  return {Own(route.node), Own(route.ip), route.http_port, route.rtsp_port, route.is_on};
}

Health Own(const Easy_Status_Result& status) {
  return {status.ready,         Own(status.reason), Own(status.warning),  Own(status.node),
          Own(status.topology), status.tracking,    status.masters,       status.handlers,
          status.idle_handlers, status.connects,    status.pending_calls, status.devices};
}

Prefs Own(const QTSS_Prefs_Result& prefs) {
  return {prefs.names_redis, prefs.ttl_interval_ms, Own(prefs.needs_restart)};
}

}  // namespace easy::test
