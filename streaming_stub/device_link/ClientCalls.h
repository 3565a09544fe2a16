// What apps and media servers can ask for. Each takes its arguments by their names in a message's
// Body, whether they came in one or in a query, and ends the exchange.
#pragma once

#include "streaming_stub/device_link/Exchange.h"

namespace easy::stub {

void GetDeviceList(const Exchange& exchange, const Json& arguments);
void GetDeviceInfo(const Exchange& exchange, const Json& arguments);
void GetServerInfo(const Exchange& exchange, const Json& arguments);

void StartStream(const Exchange& exchange, const Json& arguments);
void StopStream(const Exchange& exchange, const Json& arguments);
void FreeStream(const Exchange& exchange, const Json& arguments);
void ControlPtz(const Exchange& exchange, const Json& arguments);
void ControlPreset(const Exchange& exchange, const Json& arguments);
void Talkback(const Exchange& exchange, const Json& arguments);

constexpr std::string_view kSnapshotPrefix = "/snap/";
// `path` is that of a SnapURL.
void GetSnapshot(const Exchange& exchange, std::string_view path);
// Also from a device, of itself.
void UploadSnapshot(const Exchange& exchange, std::string_view body, bool isAdmittedApp);

}  // namespace easy::stub
