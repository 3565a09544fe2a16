/* A cache of pages, in which one caller in the cluster builds what is missing. */
#ifndef EASY_PAGES_H
#define EASY_PAGES_H

#include "EasyPlugin.h"

enum {
  /* Easy_GetPage_Params; gives Easy_Page, also while Redis is away. It may wait for another's build,
   * and so keeps no order with writes that have not completed. */
  Easy_GetPage_Role = EASY_FOURCC('g', 'p', 'a', 'g'),
  /* Easy_PutPage_Params; gives Easy_PutPage_Result, also while Redis is away. */
  Easy_PutPage_Role = EASY_FOURCC('p', 'p', 'a', 'g'),
  /* Easy_AbandonPage_Params. */
  Easy_AbandonPage_Role = EASY_FOURCC('a', 'p', 'a', 'g'),
  /* Easy_InvalidatePage_Params. */
  Easy_InvalidatePage_Role = EASY_FOURCC('i', 'p', 'a', 'g')
};

typedef struct Easy_GetPage_Params {
  uint32_t size;
  Easy_Text key;
  int64_t wait_ms;  /* for another's build; 10 s if left out */
  int64_t build_ms; /* how long others leave a build to this caller; 5 s if left out */
  bool refresh;     /* build even a fresh page, at most once in page_refresh_interval */
} Easy_GetPage_Params;

typedef struct Easy_Page {
  uint32_t size;
  Easy_Text status; /* "hit" or "stale", with a body; "build", with a lease; "busy" when the wait is over */
  Easy_Text body;
  Easy_Text lease;
  bool degraded; /* Redis is away, so every caller builds */
} Easy_Page;

typedef struct Easy_PutPage_Params {
  uint32_t size;
  Easy_Text key;
  Easy_Text body;
  int64_t ttl_ms;
  int64_t stale_ms; /* how much longer it may be given out during a rebuild */
  Easy_Text lease;  /* without one, the page is stored whatever has happened */
} Easy_PutPage_Params;

typedef struct Easy_PutPage_Result {
  uint32_t size;
  bool stored;
  bool degraded; /* Redis is away */
} Easy_PutPage_Result;

typedef struct Easy_AbandonPage_Params {
  uint32_t size;
  Easy_Text key;
  Easy_Text lease;
} Easy_AbandonPage_Params;

typedef struct Easy_InvalidatePage_Params {
  uint32_t size;
  Easy_Text key;
} Easy_InvalidatePage_Params;

#endif
