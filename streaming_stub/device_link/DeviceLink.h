#pragma once

#include <unordered_map>

#include "streaming_stub/api/Throttle.h"
#include "streaming_stub/device_link/Connection.h"
#include "streaming_stub/device_link/LinkRules.h"
#include "streaming_stub/device_link/SnapshotStore.h"
#include "streaming_stub/host/Listener.h"
#include "streaming_stub/host/Module.h"
#include "task/Mailbox.h"

namespace easy::stub {

// EasyCMS's port: devices, apps and media servers all connect here. It owns the connections, and
// knows which one is each device's. Event thread only; shut the module down before this goes.
class DeviceLink {
 public:
  DeviceLink(EventThread& thread, const Module& module, const Throttle& throttle, Listener listener,
             const std::string& snapshotFolder);
  ~DeviceLink();

  void Configure(LinkRules rules, std::string apiToken);
  // Once the module runs.
  void Start();
  // From any thread.
  void OnNotice(QTSS_Role notice, const void* params);

  EventThread& Thread() const { return fThread; }
  const Module& GetModule() const { return fModule; }
  const Throttle& GetThrottle() const { return fThrottle; }
  const LinkRules& Rules() const { return fRules; }
  const std::string& ApiToken() const { return fApiToken; }
  const std::string& NodeId() const { return fNodeId; }
  SnapshotStore& Snapshots() { return fSnapshots; }
  size_t Connections() const { return fConnections.GetLength(); }
  // Null unless it is connected here.
  DeviceSession* FindDevice(const std::string& serial) const;
  TimePoint Started() const { return fStarted; }

  // For connections.
  void Enrol(OSQueueElem<Connection>& elem) { fConnections.EnQueue(elem); }
  void Serve(Connection& connection, const Frame& frame);
  // Counts the input that a connection holds, and tells whether the total is within the budget.
  bool Recharge(size_t before, size_t now);

  // For sessions. Holding a device closes its earlier connection.
  void Hold(const std::string& serial, Connection& connection);
  void Release(const std::string& serial, const Connection& connection);
  void Complain(const Connection& connection, std::string_view problem);

 private:
  Connection* Find(const std::string& serial, std::string_view session) const;

  EventThread& fThread;
  const Module& fModule;
  const Throttle& fThrottle;
  Listener fListener;
  LinkRules fRules;
  std::string fApiToken;
  std::string fNodeId;
  const TimePoint fStarted = Now();
  Complaints fComplaints;
  size_t fHeldInput = 0;
  OSQueue<Connection> fConnections;
  std::unordered_map<std::string, Connection*> fDevices;
  SnapshotStore fSnapshots;
  Mailbox fMailbox{fThread};
};

}  // namespace easy::stub
