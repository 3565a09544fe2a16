/* Alerts: the difference between what a site should have and what is there. */
#ifndef EASY_HEALTH_H
#define EASY_HEALTH_H

#include "EasyPlugin.h"

enum {
  /* Easy_CheckHealth_Params; gives Easy_CheckHealth_Result. Queues a check for a worker on any node. */
  Easy_CheckHealth_Role = EASY_FOURCC('c', 'h', 'l', 't'),
  /* Easy_ListAlerts_Params; gives Easy_ListAlerts_Result. */
  Easy_ListAlerts_Role = EASY_FOURCC('l', 'a', 'l', 'r')
};

typedef struct Easy_ExpectedCamera {
  Easy_Text serial;
  int64_t channel;
  bool pulled;    /* a media node fetches its stream, so no device registers for it */
  bool always_on; /* its stream should be live even when nobody has asked for it */
} Easy_ExpectedCamera;

typedef struct Easy_CheckHealth_Params {
  uint32_t size;
  Easy_Text site;
  Easy_List cameras; /* of Easy_ExpectedCamera */
  bool closed;       /* the site is outside its opening hours, when nothing is a fault */
  int64_t every_ms;  /* queue nothing if any node has queued a check of the site within this time */
} Easy_CheckHealth_Params;

typedef struct Easy_CheckHealth_Result {
  uint32_t size;
  bool queued;
} Easy_CheckHealth_Result;

typedef struct Easy_ListAlerts_Params {
  uint32_t size;
  Easy_Text site; /* every site if left out */
  Easy_Text cursor;
} Easy_ListAlerts_Params;

typedef struct Easy_Alert {
  Easy_Text site;
  Easy_Text kind; /* "device_offline", "channel_offline", "stream_absent", "stream_stalled" or "flapping" */
  Easy_Text serial;
  int64_t channel;  /* 0 when it is about the whole device */
  int64_t since_ms; /* when a check first saw the cause, since 1970 */
} Easy_Alert;

typedef struct Easy_ListAlerts_Result {
  uint32_t size;
  Easy_List alerts;      /* of Easy_Alert */
  int64_t checked_at_ms; /* of the one site asked for; 0 if it has had no check for a day */
  Easy_Text next_cursor;
} Easy_ListAlerts_Result;

#endif
