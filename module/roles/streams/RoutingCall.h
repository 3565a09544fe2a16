#pragma once

#include "EasyRedisModule.h"
#include "module/roles/Catalogue.h"
#include "module/roles/streams/StreamRegistry.h"

namespace easy {

// A call that needs a stream's media node: the one that has it, or else the one reserved for it.
// Its key is the stream's.
class RoutingCall : public Call {
 public:
  using Route = QTSS_GetAssociatedDarwin_Result;
  static constexpr Easy_Field kRouteFields[] = {
      EASY_FIELD(Route, node, "The media node's name"), EASY_FIELD(Route, ip, "Its address"),
      EASY_FIELD(Route, http_port, "The port of its HTTP API"), EASY_FIELD(Route, rtsp_port, "Its RTSP port"),
      EASY_FIELD(Route, is_on, "Whether the stream is there already; if not, the node is reserved for it")};

  static Route Describe(const NodeAddress& node, bool isOn) {
    return {sizeof(Route), Text(node.name), Text(node.ip), node.httpPort, node.rtspPort, isOn};
  }

 protected:
  // Ends the call if it fails. `serial` must live as long as the call.
  void FindRoute(Features& features, std::string_view serial, int64_t channel);
  virtual void OnRoute(const StreamRegistry::Address& node, bool isOn) = 0;

 private:
  using Step = void (RoutingCall::*)();

  void WithFreshNodes(Step next);
  void WithNamedNode(std::string_view name, Step next);
  void OnLiveNode();
  void TryOldKey();
  void OnOldNode();
  void Place();
  void OnReservedNode();

  Features* fShared = nullptr;
  std::string_view fSerial;
  int64_t fChannel = 0;
  StreamRegistry::Ticket fTicket = 0;
  TimePoint fExpiry;
  std::string fNodeName;  // the last that Redis gave
  bool fHasDoubtedNodes = false;
};

}  // namespace easy
