/* The fleet at a glance: what is live, and which control nodes hold the devices. */
#ifndef EASY_FLEET_H
#define EASY_FLEET_H

#include "EasyPlugin.h"

enum {
  /* Easy_ListStreams_Params; gives Easy_ListStreams_Result. It follows UpdateStreamInfo within a second. */
  Easy_ListStreams_Role = EASY_FOURCC('l', 's', 't', 'r'),
  /* No parameters; gives Easy_ListControlNodes_Result. */
  Easy_ListControlNodes_Role = EASY_FOURCC('l', 'c', 'n', 'd')
};

typedef struct Easy_ListStreams_Params {
  uint32_t size;
  Easy_Text cursor;
  int64_t limit;    /* 100 if left out */
  Easy_Text prefix; /* of "<serial>/<channel>" */
} Easy_ListStreams_Params;

typedef struct Easy_Stream {
  Easy_Text serial;
  int64_t channel;
  Easy_Text node; /* which may have died since it reported the stream */
  int64_t bitrate;
  int64_t viewers;
} Easy_Stream;

typedef struct Easy_ListStreams_Result {
  uint32_t size;
  Easy_List streams; /* of Easy_Stream, in byte order of "<serial>/<channel>" */
  Easy_Text next_cursor;
  int64_t total_streams; /* these two are of the whole fleet, whatever the prefix */
  int64_t total_viewers;
} Easy_ListStreams_Result;

typedef struct Easy_ControlNode {
  Easy_Text node;
  Easy_Text ip;
  int64_t port;
  int64_t load;
  int64_t devices;
  bool old; /* an EasyCMS, whose devices are not counted */
} Easy_ControlNode;

typedef struct Easy_ListControlNodes_Result {
  uint32_t size;
  Easy_List nodes; /* of Easy_ControlNode, by id */
  int64_t total_devices;
} Easy_ListControlNodes_Result;

#endif
