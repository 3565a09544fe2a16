/* A distributed lock with an owner, an expiry and a fencing number. A holder may be paused past its expiry
 * without knowing, so send the fence with each write that the lock guards, and refuse a lower one there. */
#ifndef EASY_LOCKS_H
#define EASY_LOCKS_H

#include "EasyPlugin.h"

enum {
  /* Easy_AcquireLock_Params; gives Easy_Lock. Its holder keeps its fence, and gets a new expiry. */
  Easy_AcquireLock_Role = EASY_FOURCC('l', 'k', 'a', 'q'),
  /* Easy_HeldLock_Params; gives Easy_Lock, or Easy_Superseded once that hold has ended. */
  Easy_RenewLock_Role = EASY_FOURCC('l', 'k', 'r', 'n'),
  /* Easy_HeldLock_Params without `ttl_ms`. Easy_Superseded if another hold has begun since. */
  Easy_ReleaseLock_Role = EASY_FOURCC('l', 'k', 'r', 'l'),
  /* Easy_AcquireLock_Params with only `lock`; gives Easy_Lock, or QTSS_ValueNotFound if nobody holds it. */
  Easy_GetLock_Role = EASY_FOURCC('l', 'k', 'g', 't')
};

typedef struct Easy_AcquireLock_Params {
  uint32_t size;
  Easy_Text lock;
  Easy_Text owner;
  int64_t ttl_ms;
} Easy_AcquireLock_Params;

typedef struct Easy_HeldLock_Params {
  uint32_t size;
  Easy_Text lock;
  Easy_Text owner;
  int64_t fence;
  int64_t ttl_ms;
} Easy_HeldLock_Params;

typedef struct Easy_Lock {
  uint32_t size;
  bool acquired; /* by the caller; the rest tells of the holder either way */
  Easy_Text owner;
  int64_t fence;
  int64_t ttl_ms; /* what is left */
} Easy_Lock;

#endif
