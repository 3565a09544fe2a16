/* What a monitor wants to know of one instance, beyond Easy_Status_Result. Counts run from Initialize. */
#ifndef EASY_METRICS_H
#define EASY_METRICS_H

#include "EasyPlugin.h"

enum {
  /* No parameters; gives Easy_Metrics_Result, also while Redis is away. */
  Easy_GetMetrics_Role = EASY_FOURCC('g', 'm', 'e', 't')
};

typedef struct Easy_ErrorCount {
  int64_t error; /* a QTSS_Error */
  int64_t calls;
} Easy_ErrorCount;

typedef struct Easy_DurationBucket {
  int64_t up_to_us;
  int64_t calls; /* those of the buckets before it too */
} Easy_DurationBucket;

typedef struct Easy_RoleMetrics {
  Easy_Text role;
  int64_t calls;
  int64_t cache_hits;
  Easy_List errors; /* of Easy_ErrorCount */
  /* Only the calls that ran on the module's thread are timed. */
  int64_t timed_calls;
  int64_t total_us;
  Easy_List durations; /* of Easy_DurationBucket */
} Easy_RoleMetrics;

typedef struct Easy_CacheMetrics {
  Easy_Text cache;
  int64_t bytes;
} Easy_CacheMetrics;

typedef struct Easy_Metrics_Result {
  uint32_t size;
  Easy_List roles;  /* of Easy_RoleMetrics, for those that have been called */
  Easy_List caches; /* of Easy_CacheMetrics */
  int64_t cache_limit_bytes;
  int64_t max_pending_calls;
  int64_t waiting_requests; /* for a handler */
  int64_t lost_connections;
  int64_t streams;  /* reported through this node */
  bool knows_nodes; /* if not, Redis did not answer, and the rest is 0 */
  int64_t control_nodes;
  int64_t open_media_nodes;
  int64_t full_media_nodes;
  int64_t draining_media_nodes;
  int64_t media_load;
} Easy_Metrics_Result;

#endif
