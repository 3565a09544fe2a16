/* EasyRedisModule's roles. This is the one header that a host includes; EasyPlugin.h has the rules.
 * Each role's limits are in its description (QTSS_Register_Role). */
#ifndef EASY_REDIS_MODULE_H
#define EASY_REDIS_MODULE_H

#include "EasyDeviceCommands.h"
#include "EasyEvents.h"
#include "EasyFleet.h"
#include "EasyHealth.h"
#include "EasyLifecycle.h"
#include "EasyLocks.h"
#include "EasyMetrics.h"
#include "EasyPages.h"
#include "EasyPlugin.h"
#include "EasyRateLimits.h"
#include "EasyRounds.h"
#include "EasyStatistics.h"
#include "EasyViewing.h"
#include "EasyWideRecords.h"

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((visibility("default"))) QTSS_Error EasyRedisModule_Main(const Easy_Host* host,
                                                                       Easy_Module* module);

enum {
  /* Easy_DeviceInfo_Params. Registers a device, or is its heartbeat. */
  Easy_RedisSetDevice_Role = EASY_FOURCC('a', 'd', 'n', 'r'),
  /* Easy_DeviceSession_Params; gives Easy_DelDevice_Result. */
  Easy_RedisDelDevice_Role = EASY_FOURCC('d', 'd', 'n', 'r'),
  /* Easy_Serial_Params; gives Easy_Device. */
  Easy_RedisGetDevice_Role = EASY_FOURCC('g', 'd', 'e', 'v'),
  /* Easy_ListDevices_Params; gives Easy_ListDevices_Result. */
  Easy_RedisListDevices_Role = EASY_FOURCC('l', 'd', 'e', 'v'),
  /* Easy_Serial_Params; gives Easy_GetAssociatedCMS_Result. */
  Easy_RedisGetAssociatedCMS_Role = EASY_FOURCC('g', 'a', 'c', 'r'),
  /* Easy_TTL_Params, or null. Keeps this node alive: call it every `ttl_interval_ms`. */
  Easy_RedisTTL_Role = EASY_FOURCC('t', 't', 'l', 'r'),
  /* QTSS_GetAssociatedDarwin_Params; gives QTSS_GetAssociatedDarwin_Result. */
  Easy_RedisGetAssociatedDarwin_Role = EASY_FOURCC('g', 'a', 'd', 'r'),
  Easy_RedisGetEasyDarwin_Role = Easy_RedisGetAssociatedDarwin_Role, /* its name in EasyCMS */
  /* Easy_StreamInfo_Params. */
  Easy_RedisUpdateStreamInfo_Role = EASY_FOURCC('a', 'p', 'n', 'r'),
  /* Easy_MediaNode_Params. */
  Easy_RedisSetMediaNode_Role = EASY_FOURCC('s', 'm', 'n', 'd'),
  /* Easy_DelMediaNode_Params. */
  Easy_RedisDelMediaNode_Role = EASY_FOURCC('x', 'm', 'n', 'd'),
  /* No parameters; gives Easy_ListMediaNodes_Result. */
  Easy_RedisListMediaNodes_Role = EASY_FOURCC('l', 'm', 'n', 'd'),
  /* Easy_DrainMediaNode_Params. */
  Easy_RedisDrainMediaNode_Role = EASY_FOURCC('d', 'm', 'n', 'd'),
  /* No parameters; gives Easy_Status_Result, also while Redis is away. */
  Easy_RedisGetStatus_Role = EASY_FOURCC('g', 's', 't', 's')
};

enum {
  /* Easy_DeviceSession_Params: another session has this device now, so close this one. */
  Easy_SessionSuperseded_Notice = EASY_FOURCC('s', 's', 'u', 'p')
};

/* Devices. */

typedef struct Easy_Channel {
  int64_t channel;
  Easy_Text name;
  bool online;
} Easy_Channel;

typedef struct Easy_DeviceInfo_Params {
  uint32_t size;
  Easy_Text serial;
  Easy_Text session; /* names one connection of the device, and is never used for another */
  Easy_Text type;
  Easy_Text device_type;
  Easy_Text name;
  Easy_Text tag;
  Easy_List channels; /* of Easy_Channel */
} Easy_DeviceInfo_Params;

typedef struct Easy_DeviceSession_Params {
  uint32_t size;
  Easy_Text serial;
  Easy_Text session;
} Easy_DeviceSession_Params;

typedef struct Easy_DelDevice_Result {
  uint32_t size;
  bool removed;
} Easy_DelDevice_Result;

typedef struct Easy_Serial_Params {
  uint32_t size;
  Easy_Text serial;
} Easy_Serial_Params;

typedef struct Easy_Device {
  uint32_t size;
  Easy_Text serial;
  Easy_Text session;
  Easy_Text type;
  Easy_Text device_type;
  Easy_Text name;
  Easy_Text tag;
  Easy_List channels; /* of Easy_Channel */
  Easy_Text node;
} Easy_Device;

typedef struct Easy_ListDevices_Params {
  uint32_t size;
  Easy_Text cursor;
  int64_t limit;
  Easy_Text prefix;   /* of the serial */
  Easy_Text contains; /* in the serial, name or tag, whatever the case of its ASCII letters */
} Easy_ListDevices_Params;

typedef struct Easy_ListDevices_Result {
  uint32_t size;
  Easy_List devices; /* of Easy_Device, in byte order of serial */
  Easy_Text next_cursor;
} Easy_ListDevices_Result;

/* Control nodes. */

typedef struct Easy_GetAssociatedCMS_Result {
  uint32_t size;
  Easy_Text node;
  Easy_Text ip;
  int64_t port;
} Easy_GetAssociatedCMS_Result;

typedef struct Easy_TTL_Params {
  uint32_t size;
  int64_t load;
} Easy_TTL_Params;

typedef struct Easy_Status_Result {
  uint32_t size;
  bool ready;         /* Redis is within reach and takes writes */
  Easy_Text reason;   /* why not */
  Easy_Text warning;  /* what an operator should put right, though calls work */
  Easy_Text node;     /* this node's id */
  Easy_Text topology; /* "single", "sentinel" or "cluster" */
  bool tracking;      /* Redis tells us of changes, so memory may answer */
  int64_t masters;
  int64_t handlers; /* in all pools, lent or not */
  int64_t idle_handlers;
  int64_t connects;      /* attempts since the start */
  int64_t pending_calls; /* not counting this one */
  int64_t devices;       /* held by this node */
} Easy_Status_Result;

/* Streams and media nodes. */

typedef struct QTSS_GetAssociatedDarwin_Params {
  uint32_t size;
  Easy_Text serial;
  int64_t channel;
  Easy_Text kind; /* a stream that is not live goes only to a node of this kind; any if left out */
} QTSS_GetAssociatedDarwin_Params;

typedef struct QTSS_GetAssociatedDarwin_Result {
  uint32_t size;
  Easy_Text node;
  Easy_Text ip;
  int64_t http_port;
  int64_t rtsp_port;
  bool is_on; /* the stream is there already; otherwise the node is reserved for it */
} QTSS_GetAssociatedDarwin_Result;

typedef struct Easy_StreamInfo_Params {
  uint32_t size;
  Easy_Text serial;
  int64_t channel;
  Easy_Text node;
  bool live;
  Easy_Text publisher;
  int64_t bitrate;
  int64_t viewers;
} Easy_StreamInfo_Params;

typedef struct Easy_MediaNode_Params {
  uint32_t size;
  Easy_Text node;
  Easy_Text ip;
  int64_t http_port;
  int64_t rtsp_port;
  int64_t load;
  int64_t weight;   /* 1 if left out */
  int64_t capacity; /* no limit if left out */
  Easy_Text kind;   /* "easydarwin" if left out */
} Easy_MediaNode_Params;

typedef struct Easy_DelMediaNode_Params {
  uint32_t size;
  Easy_Text node;
} Easy_DelMediaNode_Params;

typedef struct Easy_MediaNode {
  Easy_Text node;
  Easy_Text ip;
  int64_t http_port;
  int64_t rtsp_port;
  int64_t load;     /* as last reported */
  int64_t reserved; /* streams sent there that the report does not count yet */
  int64_t weight;
  int64_t capacity;
  Easy_Text kind;
  bool draining;
} Easy_MediaNode;

typedef struct Easy_ListMediaNodes_Result {
  uint32_t size;
  Easy_List nodes; /* of Easy_MediaNode, by name */
} Easy_ListMediaNodes_Result;

typedef struct Easy_DrainMediaNode_Params {
  uint32_t size;
  Easy_Text node;
  bool draining;
} Easy_DrainMediaNode_Params;

#ifdef __cplusplus
}
#endif
#endif
