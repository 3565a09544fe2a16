#include "tests/stub/LinkPeers.h"

#include <fmt/core.h>

namespace easy::test {

Json Opened(const Packet& packet) { return packet.Parsed().at("EasyDarwin"); }

std::string ErrorNum(const Packet& packet) { return Opened(packet).at("Header").at("ErrorNum"); }

std::string Posted(const std::string& type, const Json& body, std::string_view httpHeaders,
                   const Json& header) {
  Json message;
  message["Header"] = {{"Version", "v1"}, {"CSeq", "7"}, {"MessageType", type}};
  message["Header"].update(header);
  message["Body"] = body;
  return HttpRequest("POST /", httpHeaders, Json{{"EasyDarwin", message}}.dump());
}

Device::Device(const Host& host, const std::string& serial, const Json& channels) : Wire(host.linkPort) {
  header = {{"AppType", channels.is_null() ? "EasyCamera" : "EasyNVR"}, {"TerminalType", "ARM_Linux"}};
  body = {{"Serial", serial}, {"Name", "Gate"}, {"Tag", "east"}, {"Token", "s3"}};
  if (!channels.is_null()) body["Channels"] = channels;
  if (const Packet ack = Heartbeat(); ErrorNum(ack) != "200")
    throw std::runtime_error("refused: " + ack.body);
}

Packet Device::Heartbeat() { return Ask("MSG_DS_REGISTER_REQ", body); }

Packet Device::Ask(const std::string& type, const Json& message) {
  Send(Posted(type, message, "", header));
  return Next();
}

Json Device::Expect(const std::string& type) {
  const Packet packet = Next();
  Json command = Opened(packet);
  if (command["Header"]["MessageType"] != type || !packet.head.starts_with("POST / HTTP/1.1\r\n")) {
    throw std::runtime_error(fmt::format("expected {}, got {}{}", type, packet.head, packet.body));
  }
  return command;
}

void Device::Ack(Json command, const std::string& errorNum) {
  const std::string type = command["Header"]["MessageType"];
  command["Header"]["MessageType"] = "MSG_DS" + type.substr(6, type.size() - 9) + "ACK";
  command["Header"]["ErrorNum"] = errorNum;
  std::swap(command["Body"]["From"], command["Body"]["To"]);
  const std::string text = Json{{"EasyDarwin", command}}.dump();
  Send(fmt::format("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{}", text.size(), text));
}

Wire BeginRest(const Host& host, const std::string& call) {
  Wire wire(host.linkPort);
  wire.Send(
      fmt::format("GET {}{} HTTP/1.1\r\n{}\r\n", call.starts_with('/') ? "" : "/api/v1/", call, kBearer));
  return wire;
}

Packet Rest(const Host& host, const std::string& call) { return BeginRest(host, call).Next(); }

bool IsOnline(const Host& host, const std::string& serial) {
  return host.Call("GetDevice", Json{{"serial", serial}}.dump()).Status() == 200;
}

StubOptions OnRedis(const RedisServer& redis, const std::string& link) {
  return {.module = fmt::format("redis: {{url: '{}', timeout: 20s}}", redis.Url()), .link = link};
}

}  // namespace easy::test
