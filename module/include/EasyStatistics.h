/* What is slow, and how each API is doing, over all nodes. */
#ifndef EASY_STATISTICS_H
#define EASY_STATISTICS_H

#include "EasyPlugin.h"

enum {
  /* Easy_RecordDuration_Params. */
  Easy_RecordDuration_Role = EASY_FOURCC('r', 'd', 'u', 'r'),
  /* Easy_ListSlowest_Params; gives Easy_ListSlowest_Result. */
  Easy_ListSlowest_Role = EASY_FOURCC('l', 's', 'l', 'o'),
  /* Easy_RecordCall_Params. For the host's own APIs: the module counts the calls of its roles itself. */
  Easy_RecordCall_Role = EASY_FOURCC('r', 'c', 'a', 'l'),
  /* Easy_ListCallStats_Params; gives Easy_ListCallStats_Result. */
  Easy_ListCallStats_Role = EASY_FOURCC('l', 'c', 's', 't'),
  /* Easy_ListLatestCalls_Params; gives Easy_ListLatestCalls_Result. */
  Easy_ListLatestCalls_Role = EASY_FOURCC('l', 'l', 'c', 'a')
};

/* Slowness rankings. */

typedef struct Easy_RecordDuration_Params {
  uint32_t size;
  Easy_Text board;
  Easy_Text name;
  int64_t duration_ms;
} Easy_RecordDuration_Params;

typedef struct Easy_ListSlowest_Params {
  uint32_t size;
  Easy_Text board;
  int64_t limit; /* 100 if left out */
  int64_t min_ms;
  int64_t max_ms; /* none if left out */
} Easy_ListSlowest_Params;

typedef struct Easy_Duration {
  Easy_Text name;
  int64_t duration_ms;
} Easy_Duration;

typedef struct Easy_ListSlowest_Result {
  uint32_t size;
  Easy_List entries; /* of Easy_Duration, the slowest first */
  int64_t total;     /* between the two durations, whatever the limit */
} Easy_ListSlowest_Result;

/* Call statistics. */

typedef struct Easy_RecordCall_Params {
  uint32_t size;
  Easy_Text api;
  Easy_Text client; /* an address or a name, never a credential */
  int64_t duration_us;
  bool failed;
  bool cached;
} Easy_RecordCall_Params;

typedef struct Easy_ListCallStats_Params {
  uint32_t size;
  Easy_Text order; /* "calls" if left out, or "successes", "failures", "cache_hits" or "slow" */
  int64_t days;    /* in UTC, counting today; 7 if left out */
} Easy_ListCallStats_Params;

typedef struct Easy_CallStats {
  Easy_Text api;
  int64_t calls;
  int64_t successes;
  int64_t failures;
  int64_t cache_hits;
  int64_t slow;
} Easy_CallStats;

typedef struct Easy_ListCallStats_Result {
  uint32_t size;
  Easy_List apis; /* of Easy_CallStats, the highest first */
} Easy_ListCallStats_Result;

typedef struct Easy_ListLatestCalls_Params {
  uint32_t size;
  Easy_Text api;
} Easy_ListLatestCalls_Params;

typedef struct Easy_LatestCall {
  int64_t at_ms; /* when it ended, since 1970 */
  Easy_Text node;
  Easy_Text client;
  int64_t duration_us;
  bool failed;
  bool cached;
} Easy_LatestCall;

typedef struct Easy_ListLatestCalls_Result {
  uint32_t size;
  Easy_List calls; /* of Easy_LatestCall, the latest first */
} Easy_ListLatestCalls_Result;

#endif
