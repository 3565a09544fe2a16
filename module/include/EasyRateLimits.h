/* At most so many calls in a window for a key, over all nodes. */
#ifndef EASY_RATE_LIMITS_H
#define EASY_RATE_LIMITS_H

#include "EasyPlugin.h"

enum {
  /* Easy_RateLimit_Params; gives Easy_RateLimit_Result, also while Redis is away. */
  Easy_RateLimit_Role = EASY_FOURCC('r', 'l', 'i', 'm')
};

typedef struct Easy_RateLimit_Params {
  uint32_t size;
  Easy_Text key;
  int64_t limit;
  int64_t window_ms; /* a window opens with the first call after the last one closed */
} Easy_RateLimit_Params;

typedef struct Easy_RateLimit_Result {
  uint32_t size;
  bool allowed;
  int64_t remaining;
  int64_t retry_after_ms; /* 0 when allowed */
  bool degraded;          /* Redis could not count the call, so it was let through */
} Easy_RateLimit_Result;

#endif
