// The calls of ClientCalls.h that send nothing to a device.
#include <sys/utsname.h>

#include "os/Text.h"
#include "os/Url.h"
#include "streaming_stub/device_link/ClientCalls.h"
#include "streaming_stub/device_link/DeviceLink.h"
#include "streaming_stub/device_link/DeviceSession.h"

namespace easy::stub {
namespace {

constexpr int64_t kPageSize = 1000;
constexpr std::string_view kSnapshotSuffix = ".JPEG";

Json BySerial(const std::string& serial) {
  Json params;
  params["serial"] = serial;
  return params;
}

// A snapshot is kept by the node that its device is connected to.
std::string NodeUrl(const Json& node) {
  return "http://" + Endpoint{Scalar(node, "ip"), node.value<uint16_t>("port", 0)}.ToString();
}

// Empty if the node is not known.
std::string SnapUrl(const std::string& nodeUrl, const std::string& serial, std::string_view channel) {
  if (nodeUrl.empty()) return {};
  return fmt::format("{0}{1}{2}/{2}_{3}{4}", nodeUrl, kSnapshotPrefix, UrlEncode(serial), channel,
                     kSnapshotSuffix);
}

// `choices` are joined by vertical bars. None is any.
bool IsAmong(const std::string& value, const std::string& choices) {
  return choices.empty() ||
         fmt::format("|{}|", choices).find(fmt::format("|{}|", value)) != std::string::npos;
}

// Gathers the devices of every node, a page at a time.
class Listing : public std::enable_shared_from_this<Listing> {
 public:
  explicit Listing(const Json& arguments)
      : fAppTypes(Scalar(arguments, "AppType")), fTerminalTypes(Scalar(arguments, "TerminalType")) {}

  void Start(const Exchange& exchange) {
    exchange.Call("ListControlNodes", Json::object(),
                  [self = shared_from_this()](const Exchange& resumed, RoleAnswer& list) {
                    if (list.error != QTSS_NoErr) return resumed.Fail(list);
                    for (const Json& node : list.result["nodes"])
                      self->fNodeUrls[Scalar(node, "node")] = NodeUrl(node);
                    self->Fetch(resumed, "");
                  });
  }

 private:
  void Fetch(const Exchange& exchange, const std::string& cursor) {
    Json params;
    params["cursor"] = cursor;
    params["limit"] = kPageSize;
    exchange.Call("ListDevices", params,
                  [self = shared_from_this()](const Exchange& resumed, RoleAnswer& page) {
                    page.error == QTSS_NoErr ? self->TakePage(resumed, page.result) : resumed.Fail(page);
                  });
  }

  void TakePage(const Exchange& exchange, const Json& page) {
    for (const Json& device : page.at("devices")) Take(device, fNodeUrls[Scalar(device, "node")]);
    if (const std::string cursor = Scalar(page, "next_cursor"); !cursor.empty())
      return Fetch(exchange, cursor);
    Json body;
    body["DeviceCount"] = std::to_string(fDevices.size());
    if (!fDevices.empty()) body["Devices"] = std::move(fDevices);
    exchange.Succeed(std::move(body));
  }

  void Take(const Json& device, const std::string& nodeUrl) {
    const std::string appType = Scalar(device, "type");
    const std::string terminalType = Scalar(device, "device_type");
    if (!IsAmong(appType, fAppTypes) || !IsAmong(terminalType, fTerminalTypes)) return;
    Json& item = fDevices.emplace_back();
    item["Serial"] = Scalar(device, "serial");
    item["Name"] = Scalar(device, "name");
    item["Tag"] = Scalar(device, "tag");
    item["AppType"] = appType;
    item["TerminalType"] = terminalType;
    if (appType != kNvr) item["SnapURL"] = SnapUrl(nodeUrl, Scalar(device, "serial"), "1");
  }

  const std::string fAppTypes;
  const std::string fTerminalTypes;
  std::unordered_map<std::string, std::string> fNodeUrls;
  Json fDevices;
};

Json DescribeDevice(const Json& device, const std::string& nodeUrl, bool isPosted) {
  const std::string serial = Scalar(device, "serial");
  const bool isNvr = Scalar(device, "type") == kNvr;
  Json body;
  body["Serial"] = serial;
  if (!isNvr || isPosted) body["SnapURL"] = SnapUrl(nodeUrl, serial, "1");
  if (!isNvr) return body;
  const Json& channels = device.at("channels");
  body["ChannelCount"] = std::to_string(channels.size());
  for (const Json& channel : channels) {
    Json& item = body["Channels"].emplace_back();
    item["Channel"] = Scalar(channel, "channel");
    item["Name"] = Scalar(channel, "name");
    item["Status"] = channel.at("online").get<bool>() ? "online" : "offline";
    item["SnapURL"] = SnapUrl(nodeUrl, serial, Scalar(channel, "channel"));
  }
  return body;
}

void SendUploadResult(const Exchange& exchange, ErrorNum error, std::string_view message) {
  Json result;
  result["code"] = error == ErrorNum::kOk ? 0 : static_cast<int>(error);
  result["msg"] = message;
  exchange.SendDocument("application/json", DumpJson(result));
}

}  // namespace

void GetDeviceList(const Exchange& exchange, const Json& arguments) {
  std::make_shared<Listing>(arguments)->Start(exchange);
}

void GetDeviceInfo(const Exchange& exchange, const Json& arguments) {
  const Json params = BySerial(Scalar(arguments, "Serial"));
  exchange.Call("GetDevice", params, [params](const Exchange& resumed, RoleAnswer& found) {
    if (found.error != QTSS_NoErr) return resumed.Fail(found);
    resumed.Call("GetAssociatedCMS", params,
                 [device = std::move(found.result)](const Exchange& last, RoleAnswer& node) {
                   // One without a session is an old EasyCMS's, which serves no snapshots.
                   const bool isOurs = node.error == QTSS_NoErr && !Scalar(device, "session").empty();
                   last.Succeed(DescribeDevice(device, isOurs ? NodeUrl(node.result) : "", !last.IsRest()));
                 });
  });
}

void GetServerInfo(const Exchange& exchange, const Json& /*arguments*/) {
  const int64_t up =
      std::chrono::duration_cast<std::chrono::seconds>(Now() - exchange.Link().Started()).count();
  utsname system{};
  uname(&system);
  Json body;
  body["Server"] = "streaming_stub/" EASY_STUB_VERSION;
  body["RunningTime"] =
      fmt::format("{} Days {} Hours {} Mins {} Secs", up / 86400, up / 3600 % 24, up / 60 % 60, up % 60);
  body["Load"] = std::to_string(exchange.Link().Connections());
  body["Hardware"] = std::string(system.machine);
  body["InterfaceVersion"] = "v1";
  exchange.Succeed(std::move(body));
}

// The path is /snap/<serial>/<serial>_<channel>.JPEG.
void GetSnapshot(const Exchange& exchange, std::string_view path) {
  path.remove_prefix(kSnapshotPrefix.size());
  const std::string_view serial = path.substr(0, path.find('/'));
  const std::string_view tail = path.substr(path.rfind('_') + 1);
  const int64_t channel = ParseInteger(tail.substr(0, tail.find('.'))).value_or(-1);
  exchange.Link().Snapshots().Load(UrlDecode(serial, false), channel, [exchange](Result<std::string> loaded) {
    exchange.Resume([picture = std::move(loaded)](const Exchange& resumed) {
      if (picture.Ok()) return resumed.SendDocument("image/jpeg", *picture);
      resumed.Reject(ErrorNum::kNotFound, "this node has no snapshot of that channel", 404);
    });
  });
}

void UploadSnapshot(const Exchange& exchange, std::string_view body, bool isAdmittedApp) {
  const DeviceSession* sender = exchange.Sender().device.get();
  if (!isAdmittedApp && sender == nullptr)
    return SendUploadResult(exchange, ErrorNum::kUnauthorized, "send the API token");
  const Result<Json> upload = ParseJson(body, JsonRules::kLenient);
  if (!upload.Ok()) return SendUploadResult(exchange, ErrorNum::kBadRequest, upload.GetStatus().Message());
  const std::string serial = Scalar(*upload, "serial");
  const DeviceSession* device = exchange.Link().FindDevice(serial);
  if (sender != nullptr && sender != device)
    return SendUploadResult(exchange, ErrorNum::kForbidden, "a device can speak only for itself");
  const std::optional<int64_t> channel =
      device != nullptr ? device->SnapshotChannel(Scalar(*upload, "channel")) : std::nullopt;
  if (!channel) {
    return SendUploadResult(exchange, ErrorNum::kNotFound, "no such device and channel on this node");
  }
  std::string data = Scalar(*upload, "data");
  data.erase(0, data.find(',') + 1);
  exchange.Link().Snapshots().Save(
      serial, *channel, std::move(data), [exchange](const Result<std::string>& saved) {
        exchange.Resume([status = saved.GetStatus()](const Exchange& resumed) {
          SendUploadResult(resumed, status.Ok() ? ErrorNum::kOk : ErrorNumOf(status),
                           status.Ok() ? "OK" : status.Message());
        });
      });
}

}  // namespace easy::stub
