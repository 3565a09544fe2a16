/* Who may watch which camera, and where. The cameras and their sites are `cameras` and `sites` at the top
 * of the YAML that Initialize is given, whatever its `section`. */
#ifndef EASY_VIEWING_H
#define EASY_VIEWING_H

#include "EasyPlugin.h"

enum {
  /* Easy_IssueToken_Params; gives Easy_IssueToken_Result. */
  Easy_IssueToken_Role = EASY_FOURCC('t', 'i', 's', 's'),
  /* Easy_CheckToken_Params; gives Easy_CheckToken_Result, from memory. A refusal is not an error. */
  Easy_CheckToken_Role = EASY_FOURCC('t', 'c', 'h', 'k'),
  /* Easy_EndView_Params. */
  Easy_EndView_Role = EASY_FOURCC('v', 'e', 'n', 'd'),
  /* Easy_RevokeViewer_Params. */
  Easy_RevokeViewer_Role = EASY_FOURCC('v', 'r', 'v', 'k'),
  /* Easy_ListViews_Params; gives Easy_ListViews_Result. */
  Easy_ListViews_Role = EASY_FOURCC('v', 'l', 's', 't'),
  /* Easy_ListCameras_Params; gives Easy_ListCameras_Result. */
  Easy_ListCameras_Role = EASY_FOURCC('l', 'c', 'a', 'm'),

  /* The rest are for the host alone, so Register does not list them. */

  /* Easy_OpenCamera_Params; gives Easy_OpenCamera_Result. Finds a camera's media node, and has a device
   * push if it must. Fails with QTSS_ValueNotFound when the camera is unknown or offline. */
  Easy_OpenCamera_Role = EASY_FOURCC('o', 'c', 'a', 'm'),
  /* Easy_Camera_Params; gives Easy_CameraSource_Result, which holds the camera's password. */
  Easy_GetCameraSource_Role = EASY_FOURCC('c', 's', 'r', 'c'),
  /* Easy_CameraStart_Params. After a failure, OpenCamera refuses the camera for a few seconds. */
  Easy_ReportCameraStart_Role = EASY_FOURCC('c', 's', 't', 'a'),
  /* Easy_Push_Params. Call it with each push command. With no `from`, as for a stop command, it takes the
   * permission back. */
  Easy_AllowPush_Role = EASY_FOURCC('p', 'a', 'l', 'w'),
  /* Easy_Push_Params. Fails with QTSS_ValueNotFound unless some node has just allowed exactly this.
   * With no `from` it always fails: with Easy_Superseded if the last command was to stop. */
  Easy_CheckPush_Role = EASY_FOURCC('p', 'c', 'h', 'k')
};

typedef struct Easy_IssueToken_Params {
  uint32_t size;
  Easy_Text serial;
  int64_t channel;
  Easy_Text viewer;
  int64_t ttl_ms; /* an hour if left out */
} Easy_IssueToken_Params;

typedef struct Easy_IssueToken_Result {
  uint32_t size;
  Easy_Text token;
  Easy_Text rtsp_url;
  Easy_Text hls_url;
  int64_t expires_at_ms;
} Easy_IssueToken_Result;

typedef struct Easy_CheckToken_Params {
  uint32_t size;
  Easy_Text token;
  Easy_Text serial;
  int64_t channel;
  Easy_Text view;    /* names one playback, which then counts until EndView, or 15 s after its last check */
  bool playing;      /* it began while the token was good, and may outlast it */
  Easy_Text address; /* these three are for the record */
  Easy_Text protocol;
  Easy_Text node;
} Easy_CheckToken_Params;

typedef struct Easy_CheckToken_Result {
  uint32_t size;
  bool allowed;
  Easy_Text viewer; /* empty unless the token is genuine */
  Easy_Text reason; /* empty when allowed */
  int64_t streams;  /* the viewer's playbacks that this node knows of */
  bool full;        /* a further one would be refused */
} Easy_CheckToken_Result;

typedef struct Easy_EndView_Params {
  uint32_t size;
  Easy_Text viewer;
  Easy_Text view;
} Easy_EndView_Params;

typedef struct Easy_RevokeViewer_Params {
  uint32_t size;
  Easy_Text viewer;
  bool lift; /* lets the viewer in again */
} Easy_RevokeViewer_Params;

typedef struct Easy_ListViews_Params {
  uint32_t size;
  Easy_Text viewer;
  Easy_Text serial;
  Easy_Text cursor;
  int64_t limit;
} Easy_ListViews_Params;

typedef struct Easy_View {
  int64_t started_at_ms;
  Easy_Text viewer;
  Easy_Text serial;
  int64_t channel;
  Easy_Text address;
  Easy_Text protocol;
  Easy_Text node;
} Easy_View;

typedef struct Easy_ListViews_Result {
  uint32_t size;
  Easy_List views; /* of Easy_View, newest first */
  Easy_Text next_cursor;
} Easy_ListViews_Result;

typedef struct Easy_ListCameras_Params {
  uint32_t size;
  Easy_Text site;
  Easy_Text cursor;
  int64_t limit;
} Easy_ListCameras_Params;

typedef struct Easy_Camera {
  Easy_Text serial;
  int64_t channel;
  Easy_Text name;
  Easy_Text site;
  bool pulled; /* its node fetches it; otherwise it is a device that pushes */
  bool open;   /* its site is within its hours */
} Easy_Camera;

typedef struct Easy_ListCameras_Result {
  uint32_t size;
  Easy_List cameras; /* of Easy_Camera, by serial and channel */
  Easy_Text next_cursor;
} Easy_ListCameras_Result;

typedef struct Easy_Camera_Params {
  uint32_t size;
  Easy_Text serial;
  int64_t channel;
} Easy_Camera_Params;

typedef struct Easy_CameraSource_Result {
  uint32_t size;
  Easy_Text url;
} Easy_CameraSource_Result;

typedef struct Easy_OpenCamera_Params {
  uint32_t size;
  Easy_Text serial;
  int64_t channel;
  Easy_Text kind;    /* of media node */
  Easy_Text no_push; /* if a device could not push to such a node: why, to fail with QTSS_BadArgument */
} Easy_OpenCamera_Params;

typedef struct Easy_OpenCamera_Result {
  uint32_t size;
  Easy_Text node;
  bool is_on;
  bool pulled;
} Easy_OpenCamera_Result;

typedef struct Easy_CameraStart_Params {
  uint32_t size;
  Easy_Text serial;
  int64_t channel;
  bool started;
  int64_t duration_ms; /* from being asked for until it was there, or was given up */
} Easy_CameraStart_Params;

typedef struct Easy_Push_Params {
  uint32_t size;
  Easy_Text serial;
  int64_t channel;
  Easy_Text from; /* the device's address */
  Easy_Text ip;   /* the media node's */
  int64_t rtsp_port;
} Easy_Push_Params;

#endif
