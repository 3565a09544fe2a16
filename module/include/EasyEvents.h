/* What has happened in the cluster, in a capped log that any number of apps can follow. */
#ifndef EASY_EVENTS_H
#define EASY_EVENTS_H

#include "EasyPlugin.h"

enum {
  /* Easy_ListEvents_Params; gives Easy_ListEvents_Result. It may take `wait_ms` beyond the usual deadline. */
  Easy_ListEvents_Role = EASY_FOURCC('l', 'e', 'v', 't')
};

typedef struct Easy_ListEvents_Params {
  uint32_t size;
  Easy_Text cursor; /* left out: from the oldest event. "now": after the latest */
  int64_t limit;
  int64_t wait_ms; /* for an event, if there is none yet */
} Easy_ListEvents_Params;

typedef struct Easy_Event {
  /* "device_online", "device_moved", "device_offline", "stream_up", "stream_down", "node_up", "node_down",
   * "alert_raised", "alert_cleared" or "events_lost". Pass over any other. */
  Easy_Text type;
  int64_t at_ms; /* since 1970, by the clock of the node that told of it */
  Easy_Text serial;
  int64_t channel;
  Easy_Text node; /* a device's control node, a stream's media node, or the node itself */
  Easy_Text former_node;
  Easy_Text site;
  Easy_Text kind; /* of an alert; of a node, "control" or "media" */
} Easy_Event;

typedef struct Easy_ListEvents_Result {
  uint32_t size;
  Easy_List events; /* of Easy_Event */
  Easy_Text next_cursor;
  bool missed; /* events after the cursor may be gone: the log has moved on, or Redis has lost it */
} Easy_ListEvents_Result;

#endif
