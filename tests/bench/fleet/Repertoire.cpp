#include "tests/bench/fleet/Repertoire.h"

#include <fmt/core.h>

#include <algorithm>

namespace easy::bench {
namespace {

using Acts = std::vector<Act>;

// `item` over and over with commas between, and its count from 1 in place of any @.
std::string Times(size_t count, std::string_view item) {
  const size_t mark = item.find('@');
  std::string items;
  for (size_t i = 1; i <= count; ++i) {
    items += mark == item.npos ? item : fmt::format("{}{}{}", item.substr(0, mark), i, item.substr(mark + 1));
    if (i < count) items += ',';
  }
  return items;
}

Acts Devices() {
  const std::string serial = R"("serial":")" + std::string(124, 'x') + R"(#")";
  const std::string camera = R"({"serial":"c#","session":"s","name":"Gate","channels":[{"channel":1}]})";
  const std::string nvr = R"({"serial":"nvr#","session":"s","channels":[)" +
                          Times(8000, R"({"channel":@,"name":"教室 4"})") + "]}";
  return {
      {"SetDevice", "new", camera},
      {"SetDevice", "heartbeat", camera},
      {"SetDevice", "one hot key, new sessions", R"({"serial":"hot","session":"s#"})", "", 500},
      {"SetDevice", "128-byte serial", "{" + serial + "}"},
      {"GetDevice", "", R"({"serial":"c#"})", R"("serial":"c#")"},
      {"GetDevice", "one hot key", R"({"serial":"hot"})", R"("serial":"hot")"},
      {"GetDevice", "128-byte serial", "{" + serial + "}", serial},
      {"GetAssociatedCMS", "", R"({"serial":"c#"})", R"("ip":"127.0.0.1")"},
      {"ListDevices", "1", R"({"limit":1})", R"("next_cursor":"c1000")", 500},
      {"ListDevices", "a search of 2,000", R"({"prefix":"c","contains":"c2999"})", R"("serial":"c2999")", 5},
      {"ListDevices", "1,000", R"({"limit":1000})", R"("next_cursor":"c1999")", 10},
      {"DelDevice", "", R"({"serial":"c#","session":"s"})", R"("removed":true)"},
      {"SetDevice", "8,000 channels, new", nvr, "", 12},
      {"SetDevice", "8,000 channels, heartbeat", nvr, "", 12},
      {"GetDevice", "8,000 channels", R"({"serial":"nvr#"})", R"("channel":8000)", 12},
      {"GetAssociatedCMS", "8,000 channels", R"({"serial":"nvr#"})", R"("ip":"127.0.0.1")", 12},
      {"DelDevice", "8,000 channels", R"({"serial":"nvr#","session":"s"})", R"("removed":true)", 12},
      {"TTL", "", "{}", "", 500},
      {"GetStatus", "", "{}", R"("ready":true)"}};
}

Acts Streams() {
  const std::string address = R"("ip":"192.0.2.5","http_port":80,"rtsp_port":554,)";
  const std::string stream = R"({"serial":"c#","channel":1)";
  return {
      {"SetMediaNode", "one hot key", "{" + address + R"("node":"a","load":#})", "", 500},
      {"ListMediaNodes", "2 nodes", "{}", R"("node":"a")", 500},
      {"GetAssociatedDarwin", "new stream, 2 nodes", stream + "}", R"("is_on":false)"},
      {"GetAssociatedDarwin", "one hot key, not live", R"({"serial":"hot","channel":1})", R"("is_on":false)"},
      {"UpdateStreamInfo", "new", stream + R"(,"node":"a","live":true})"},
      {"UpdateStreamInfo", "bitrate", stream + R"(,"node":"a","live":true,"bitrate":#})"},
      {"GetAssociatedDarwin", "live, cold", stream + "}", R"("is_on":true)"},
      {"GetAssociatedDarwin", "live, cached", stream + "}", R"("is_on":true)"},
      {"ListStreams", "1,000", R"({"limit":1000,"prefix":"c1"})", R"("serial":"c1999")", 10},
      {"UpdateStreamInfo", "ended", stream + R"(,"node":"a","live":false})"},
      {"SetMediaNode", "new", "{" + address + R"("node":"n#","load":0})", "", 498},
      {"GetAssociatedDarwin", "new stream, 500 level nodes", R"({"serial":"p#","channel":1})",
       R"("is_on":false)", 500},
      {"SetMediaNode", "again", "{" + address + R"("node":"n#","load":#})", "", 498},
      {"GetAssociatedDarwin", "new stream, 500 unequal nodes",
       R"({"serial":"q#","channel":1,"kind":"easydarwin"})", R"("is_on":false)", 500},
      {"ListMediaNodes", "500 nodes", "{}", R"("node":"n1497")", 30},
      {"ListControlNodes", "beside 500 nodes", "{}", R"("ip":"127.0.0.1")", 30},
      {"ListDevices", "1, beside 500 nodes", R"({"limit":1})", R"("serial":"cam1")", 30},
      {"DrainMediaNode", "of 500", R"({"node":"n#","draining":true})", "", 20},
      {"DelMediaNode", "", R"({"node":"n#"})", "", 498}};
}

Acts Commands() {
  const std::string camera = R"({"serial":"cam1","channel":1)";
  const std::string talk = camera + R"(,"client":"ann","audio_type":"G711A","command":)";
  return {
      {"StartDeviceStream", "", camera + "}", R"("is_on":false)", 200},
      {"StopDeviceStream", "", camera + "}", "", 200},
      {"ControlPTZ", "", camera + R"(,"command":"LEFT"})", "", 200},
      {"ControlPreset", "", camera + R"(,"command":"GOTO","preset":"#"})", "", 200},
      {"Talkback", "start", talk + R"("START"})", "", 50},
      {"Talkback", "4 KB", talk + R"("SENDDATA","audio_data":")" + std::string(4096, 'A') + R"("})", "", 30}};
}

Acts Viewing() {
  const std::string check = R"({"token":$,"serial":"camera1","channel":1)";
  return {{"IssueToken", "", R"({"serial":"camera1","channel":1,"viewer":"w#"})", "/camera1/1?token=", 2000,
           "token"},
          {"CheckToken", "", check + "}", R"("allowed":true)"},
          {"CheckToken", "new playback", check + R"(,"view":"p#"})", R"("streams":1)"},
          {"ListViews", "1,000", R"({"limit":1000})", R"("serial":"camera1")", 20},
          {"EndView", "", R"({"viewer":"w#","view":"p#"})"},
          {"RevokeViewer", "", R"({"viewer":"w#"})", "", 500},
          {"ListCameras", "100", "{}", R"("serial":"camera99")", 200}};
}

Acts Pages() {
  const std::string megabyte =
      Times(20'000, R"(<li class=\"camera\"><a href=\"/watch\">Gate</a></li>\n)") + "end";
  return {{"GetPage", "missing", R"({"key":"p#"})", R"("status":"build")", 2000, "lease"},
          {"AbandonPage", "", R"({"key":"p#","lease":$})"},
          {"PutPage", "small", R"({"key":"p#","body":"page #","ttl_ms":60000})", R"("stored":true)"},
          {"GetPage", "small, cold", R"({"key":"p#"})", R"("body":"page #")"},
          {"GetPage", "one hot key", R"({"key":"p1000"})", R"("body":"page 1000")"},
          {"InvalidatePage", "", R"({"key":"p#"})"},
          {"PutPage", "1 MB", R"({"key":"big#","ttl_ms":60000,"body":")" + megabyte + R"("})",
           R"("stored":true)", 12},
          {"GetPage", "1 MB, cold", R"({"key":"big#"})", R"(</li>\nend")", 12},
          {"GetPage", "1 MB, again", R"({"key":"big#"})", R"(</li>\nend")", 12}};
}

Acts Records() {
  const auto fields = [](size_t count) {
    return R"("fields":[)" + Times(count, R"({"name":"f@","value":"some text"})") + "]}";
  };
  const std::string change = R"("fields":[{"name":"f2","value":"#"}]})";
  return {{"SetRecord", "3 fields", R"({"key":"r#",)" + fields(3), R"("version":)"},
          {"UpdateRecord", "of 3 fields", R"({"key":"r#",)" + change, R"("version":)"},
          {"UpdateRecord", "one hot key", R"({"key":"hot",)" + change, R"("version":)", 500},
          {"GetRecord", "3 fields, cold", R"({"key":"r#"})", R"("value":"#")"},
          {"GetRecords", "256 of 3 fields", R"({"keys":[)" + Times(255, R"("r1@")") + R"(,"r1000"]})",
           R"("key":"r1255")", 50},
          {"DelRecord", "", R"({"key":"r#"})", R"("removed":true)"},
          {"SetRecord", "2,000 fields", R"({"key":"big#",)" + fields(2000), R"("version":)", 20},
          {"UpdateRecord", "of 2,000 fields", R"({"key":"big#",)" + change, R"("version":)", 20},
          {"GetRecord", "2,000 fields, cold", R"({"key":"big#"})", R"("name":"f2000")", 20}};
}

Acts LimitsAndLocks() {
  return {
      {"RateLimit", "", R"({"key":"k#","limit":5,"window_ms":60000})", R"("remaining":4)"},
      {"RateLimit", "one hot key", R"({"key":"hot","limit":5000,"window_ms":60000})", R"("allowed":true)"},
      {"AcquireLock", "", R"({"lock":"l#","owner":"a","ttl_ms":60000})", R"("acquired":true)", 2000, "fence"},
      {"AcquireLock", "one hot key", R"({"lock":"l1000","owner":"b#","ttl_ms":60000})", R"("acquired":false)",
       500},
      {"RenewLock", "", R"({"lock":"l#","owner":"a","fence":$,"ttl_ms":60000})", R"("fence":$)"},
      {"GetLock", "", R"({"lock":"l#"})", R"("fence":$)"},
      {"ReleaseLock", "", R"({"lock":"l#","owner":"a","fence":$})"}};
}

Acts Rounds() {
  const std::string terms =
      R"("closes_at":"2099-01-01T00:00:00Z","cameras":[{"serial":"camera1","channel":1}],)";
  return {{"CreateRound", "10 codes", "{" + terms + R"("round":"r#","codes":10})", R"("codes_left":10)", 50},
          {"CreateRound", "10,000 codes", "{" + terms + R"("round":"show#","codes":10000})",
           R"("codes_left":10000)", 4},
          {"CreateRound", "to import", "{" + terms + R"("round":"own#","imported_codes":1000})",
           R"("state":"loading")", 10},
          {"ImportCodes", "1,000", R"({"round":"own#","codes":[)" + Times(1000, R"("CODE-@")") + "]}",
           R"("codes_missing":0)", 10},
          {"ClaimCode", "won", R"({"round":"show1000","account":"a#"})", R"("status":"won")", 2000, "code"},
          {"ClaimCode", "one hot account", R"({"round":"show1000","account":"a1000"})",
           R"("status":"duplicate")"},
          {"RedeemCode", "", R"({"round":"show1000","account":"a#","code":$})", "/camera1/1?token=", 500},
          {"GetRound", "", R"({"round":"show1000"})", R"("codes_left":8000)", 200},
          {"ListRounds", "64", "{}", R"("round":"show1003")", 10},
          {"CloseRound", "", R"({"round":"show#"})", R"("state":"closed")", 4}};
}

// Last, as a round is archived a few seconds after its close.
Acts Reports() {
  const auto site = [](size_t cameras) {
    return R"("cameras":[)" + Times(cameras, R"({"serial":"gone@","channel":1})") + "]}";
  };
  return {{"RecordDuration", "", R"({"board":"b","name":"n#","duration_ms":#})"},
          {"ListSlowest", "10", R"({"board":"b","limit":10})", R"("name":"n2990")", 500},
          {"ListSlowest", "2,000", R"({"board":"b","limit":2000})", R"("name":"n1000")", 20},
          {"RecordCall", "", R"({"api":"mine","client":"ann","duration_us":#})"},
          {"GetMetrics", "", "{}", R"("role":"SetDevice")", 50},
          {"ListEvents", "1,000", R"({"limit":1000})", R"("type":"device_online")", 20},
          {"ListCallStats", "", "{}", R"("api":"mine")", 100},
          {"ListLatestCalls", "", R"({"api":"mine"})", R"("client":"ann")", 200},
          {"ListWinners", "2,000", R"({"round":"show1000","limit":2000})", R"("account":"a2999")", 10},
          {"ExportWinners", "2,000", R"({"round":"show1000","limit":2000})", R"(\"a2999\",)", 10},
          {"CheckHealth", "1 camera", R"({"site":"s#",)" + site(1), R"("queued":true)", 200},
          {"CheckHealth", "1,000 cameras", R"({"site":"big#",)" + site(1000), R"("queued":true)", 5},
          {"ListAlerts", "1,000", R"({"site":"big1004"})", R"("serial":"gone1000")", 20}};
}

}  // namespace

std::vector<Act> Repertoire() {
  Acts all;
  for (const auto part :
       {Devices, Streams, Commands, Viewing, Rounds, Pages, Records, LimitsAndLocks, Reports})
    std::ranges::move(part(), std::back_inserter(all));
  return all;
}

}  // namespace easy::bench
