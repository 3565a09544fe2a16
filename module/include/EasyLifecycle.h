/* The roles that start, reconfigure and stop a module. Call them from any thread but the module's. */
#ifndef EASY_LIFECYCLE_H
#define EASY_LIFECYCLE_H

#include "EasyPlugin.h"

enum {
  /* No parameters; gives QTSS_Register_Result. Works in any state. */
  QTSS_Register_Role = EASY_FOURCC('r', 'e', 'g', ' '),
  /* QTSS_Initialize_Params; gives QTSS_Prefs_Result. Does not wait for Redis. */
  QTSS_Initialize_Role = EASY_FOURCC('i', 'n', 'i', 't'),
  /* QTSS_Prefs_Params; gives QTSS_Prefs_Result. Judges settings and changes nothing, in any state. */
  Easy_CheckPrefs_Role = EASY_FOURCC('c', 'h', 'k', 'p'),
  /* QTSS_Prefs_Params; gives QTSS_Prefs_Result. On an error the old settings stay. */
  QTSS_RereadPrefs_Role = EASY_FOURCC('p', 'r', 'e', 'f'),
  /* No parameters. Completes every call, takes this node and its devices offline, and joins the
   * module's threads. No callback runs afterwards. */
  QTSS_Shutdown_Role = EASY_FOURCC('s', 'h', 'u', 't')
};

/* The descriptions, unlike other results, stay valid while the library is loaded. */
typedef struct QTSS_Register_Result {
  uint32_t size;
  const char* name;
  const char* version;
  const Easy_RoleInfo* const* roles;
  size_t role_count;
} QTSS_Register_Result;

typedef struct QTSS_Prefs_Params {
  uint32_t size;
  Easy_Text yaml;    /* empty for the defaults */
  Easy_Text section; /* where in `yaml` the module's keys are, as "modules.Name"; empty for the top */
  Easy_Text file;    /* named in errors; relative paths in `yaml` start from its folder */
  int64_t line;      /* the line of `file` on which `yaml` begins; 0 means 1 */
} QTSS_Prefs_Params;

typedef struct QTSS_Initialize_Params {
  uint32_t size;
  const QTSS_Prefs_Params* prefs; /* null for the defaults */
  Easy_Text ip;                   /* how others reach this node; 127.0.0.1 if empty */
  int64_t port;
  Easy_Text state_dir; /* an existing folder for the node's id, key, drains and revocations; none if empty */
  Easy_Text redis_url; /* used when the settings name no Redis; redis://127.0.0.1:6379 if empty */
  Easy_Text rtsp_url;  /* what IssueToken puts before "/<serial>/<channel>?token=..." */
  Easy_Text hls_url;   /* and before "/<serial>/<channel>/index.m3u8?token=..." */
} QTSS_Initialize_Params;

typedef struct QTSS_Prefs_Result {
  uint32_t size;
  bool names_redis;        /* whether the settings say where Redis is */
  int64_t ttl_interval_ms; /* how often the host should call the TTL role */
  Easy_Text needs_restart; /* after RereadPrefs: changed keys that were not applied, as "a, b" */
} QTSS_Prefs_Result;

#endif
