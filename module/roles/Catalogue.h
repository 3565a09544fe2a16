// Every role, and the fields that several share. A new role is declared and listed here.
#pragma once

#include <array>

#include "EasyRedisModule.h"
#include "module/core/Fields.h"
#include "module/core/Role.h"

namespace easy {

extern const Role kSetDeviceRole, kDelDeviceRole, kGetDeviceRole, kListDevicesRole, kGetAssociatedCmsRole;
extern const Role kGetAssociatedDarwinRole, kUpdateStreamInfoRole, kListStreamsRole, kListControlNodesRole;
extern const Role kIssueTokenRole, kCheckTokenRole, kEndViewRole, kRevokeViewerRole, kListViewsRole;
extern const Role kListCamerasRole, kOpenCameraRole, kGetCameraSourceRole, kReportCameraStartRole;
extern const Role kAllowPushRole, kCheckPushRole, kDelMediaNodeRole;
extern const Role kTtlRole, kSetMediaNodeRole, kListMediaNodesRole, kDrainMediaNodeRole;
extern const Role kStartDeviceStreamRole, kStopDeviceStreamRole, kControlPtzRole, kControlPresetRole,
    kTalkbackRole;
extern const Role kAnswerDeviceCommandRole, kGetStatusRole, kGetMetricsRole;
extern const Role kRateLimitRole, kGetPageRole, kPutPageRole, kAbandonPageRole, kInvalidatePageRole;
extern const Role kSetRecordRole, kUpdateRecordRole, kGetRecordRole, kGetRecordsRole, kDelRecordRole;
extern const Role kRecordDurationRole, kListSlowestRole, kCheckHealthRole, kListAlertsRole;
extern const Role kRecordCallRole, kListCallStatsRole, kListLatestCallsRole;
extern const Role kClaimCodeRole, kRedeemCodeRole, kCreateRoundRole, kImportCodesRole, kGetRoundRole,
    kListRoundsRole, kCloseRoundRole, kListWinnersRole, kExportWinnersRole;
extern const Role kListEventsRole;
extern const Role kAcquireLockRole, kRenewLockRole, kReleaseLockRole, kGetLockRole;

// The busiest come first, as a call finds its role by looking through them.
inline constexpr std::array kRoles = {&kGetAssociatedDarwinRole,
                                      &kSetDeviceRole,
                                      &kDelDeviceRole,
                                      &kGetDeviceRole,
                                      &kListDevicesRole,
                                      &kGetAssociatedCmsRole,
                                      &kUpdateStreamInfoRole,
                                      &kSetMediaNodeRole,
                                      &kDelMediaNodeRole,
                                      &kListMediaNodesRole,
                                      &kDrainMediaNodeRole,
                                      &kListStreamsRole,
                                      &kListControlNodesRole,
                                      &kCheckTokenRole,
                                      &kIssueTokenRole,
                                      &kEndViewRole,
                                      &kRevokeViewerRole,
                                      &kListViewsRole,
                                      &kListCamerasRole,
                                      &kOpenCameraRole,
                                      &kGetCameraSourceRole,
                                      &kReportCameraStartRole,
                                      &kAllowPushRole,
                                      &kCheckPushRole,
                                      &kTtlRole,
                                      &kGetStatusRole,
                                      &kGetMetricsRole,
                                      &kRateLimitRole,
                                      &kGetPageRole,
                                      &kPutPageRole,
                                      &kAbandonPageRole,
                                      &kInvalidatePageRole,
                                      &kGetRecordRole,
                                      &kGetRecordsRole,
                                      &kSetRecordRole,
                                      &kUpdateRecordRole,
                                      &kDelRecordRole,
                                      &kRecordCallRole,
                                      &kListCallStatsRole,
                                      &kListLatestCallsRole,
                                      &kRecordDurationRole,
                                      &kListSlowestRole,
                                      &kCheckHealthRole,
                                      &kListAlertsRole,
                                      &kListEventsRole,
                                      &kStartDeviceStreamRole,
                                      &kStopDeviceStreamRole,
                                      &kControlPtzRole,
                                      &kControlPresetRole,
                                      &kTalkbackRole,
                                      &kClaimCodeRole,
                                      &kRedeemCodeRole,
                                      &kCreateRoundRole,
                                      &kImportCodesRole,
                                      &kGetRoundRole,
                                      &kListRoundsRole,
                                      &kCloseRoundRole,
                                      &kListWinnersRole,
                                      &kExportWinnersRole,
                                      &kAcquireLockRole,
                                      &kRenewLockRole,
                                      &kReleaseLockRole,
                                      &kGetLockRole,
                                      &kAnswerDeviceCommandRole};

template <typename Struct>
constexpr Field kSerialField = EASY_FIELD(Struct, serial, "The device's serial").Name();
template <typename Struct>
constexpr Field kChannelField =
    EASY_FIELD(Struct, channel, "The channel's number; a camera has channel 1").Required();
template <typename Struct>
constexpr Field kMediaNodeField = EASY_FIELD(Struct, node, "The media node's name").Name();
template <typename Struct>
constexpr Field kNodeKindField =
    EASY_FIELD(Struct, kind, "If it is not live, place it only on a node of this kind").Printable(64);

using Route = QTSS_GetAssociatedDarwin_Result;
inline constexpr Easy_Field kRouteFields[] = {
    EASY_FIELD(Route, node, "The media node's name"), EASY_FIELD(Route, ip, "Its address"),
    EASY_FIELD(Route, http_port, "The port of its HTTP API"), EASY_FIELD(Route, rtsp_port, "Its RTSP port"),
    EASY_FIELD(Route, is_on, "Whether the stream is there already; if not, the node is reserved for it")};

}  // namespace easy
