/* The plugin ABI: how a host loads a module and calls its roles. Plain C11, also valid C++.
 *
 * Conventions, which hold for every role:
 *  - A parameter or result struct begins with `size`. Set it to sizeof the struct and zero what you
 *    do not use: an empty text or a zero number is an optional field left out. Structs only ever
 *    grow at the end, so a host and a module built from different versions work together.
 *  - Text is UTF-8 with a length. It need not end in a NUL, and text from the module does not.
 *  - The module copies a call's arguments before `dispatch` returns.
 *  - What the module passes to a callback lives only until that callback returns.
 *  - Every call completes exactly once, by its deadline. No exception crosses this boundary.
 *  - A callback runs on the caller's thread, before `dispatch` returns, when memory can answer or
 *    the call is refused. Otherwise it runs on the module's thread. It must not block; it may dispatch.
 *  - Calls about one device, stream or node take effect in the order they were dispatched.
 */
#ifndef EASY_PLUGIN_H
#define EASY_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A host and a module work together when the upper 16 bits agree. */
#define EASY_ABI_VERSION 0x00010000u

#define EASY_FOURCC(a, b, c, d) (((a) << 24) | ((b) << 16) | ((c) << 8) | (d))

/* Add it to a role's code to keep a call out of the statistics, as a monitor does with its own. */
#define EASY_UNCOUNTED 0x80000000u

typedef uint32_t QTSS_Role;
typedef int32_t QTSS_Error;

enum {
  QTSS_NoErr = 0,
  QTSS_RequestFailed = -1,    /* Redis refused the request; the message gives its reason */
  QTSS_Unimplemented = -2,    /* no such role */
  QTSS_OutOfState = -4,       /* before Initialize, or after Shutdown */
  QTSS_WrongVersion = -6,     /* see EASY_ABI_VERSION */
  QTSS_ValueNotFound = -9,    /* no such device or node */
  QTSS_BadArgument = -10,     /* bad input; nothing changed */
  QTSS_NotEnoughSpace = -13,  /* input past a size limit; nothing changed */
  QTSS_WouldBlock = -14,      /* a blocking call on the module's own thread */
  QTSS_NotConnected = -15,    /* not sent: Redis is out of reach, or too many calls are waiting */
  Easy_OutcomeUnknown = -100, /* sent, but no reply came in time: it may have taken effect */
  Easy_Superseded = -101,     /* the record has a newer owner, or this owner said goodbye */
  Easy_NoMediaNode = -102,    /* every media node is dead, draining or full */
  Easy_DeviceRefused = -103   /* the device answered a command with an error */
};

typedef struct Easy_Text {
  const char* data;
  size_t size;
} Easy_Text;

/* `count` structs, each `item_size` bytes after the one before. */
typedef struct Easy_List {
  const void* items;
  size_t count;
  size_t item_size;
} Easy_List;

/* Descriptions: enough for a host to serve a role that it has never heard of. */

enum {
  Easy_TextField = 1,    /* Easy_Text; `min` and `max` count bytes */
  Easy_IntegerField = 2, /* int64_t */
  Easy_BooleanField = 3, /* bool */
  Easy_ListField = 4     /* Easy_List of `item`; `max` counts items */
};

enum {
  Easy_Required = 1,  /* may not be left out */
  Easy_Printable = 2, /* text without control characters */
  Easy_NoSlash = 4,   /* text without '/' */
  Easy_Occasional = 8 /* a text of a result, which a host leaves out when it is empty */
};

typedef struct Easy_Field {
  const char* name;
  const char* help;
  uint32_t type;
  uint32_t flags;
  size_t offset;
  int64_t min;
  int64_t max;
  int64_t fallback; /* what a host puts in a number or boolean that its user left out */
  const struct Easy_Shape* item;
} Easy_Field;

/* A list of plain values, such as texts, has items of one field whose name is empty. */
typedef struct Easy_Shape {
  size_t struct_size;
  const Easy_Field* fields;
  size_t field_count;
} Easy_Shape;

typedef struct Easy_RoleInfo {
  QTSS_Role code;
  const char* name;
  const char* help;
  bool read_only; /* safe to offer as an HTTP GET */
  Easy_Shape params;
  Easy_Shape result;
} Easy_RoleInfo;

/* Calls. */

typedef struct Easy_Outcome {
  QTSS_Error error;
  Easy_Text message;  /* on failure: the thing, the cause and the remedy */
  const void* result; /* on success: the role's result struct, or null if it has none */
} Easy_Outcome;

typedef void (*Easy_Completion)(void* context, const Easy_Outcome* outcome);

enum { Easy_LogDebug = 0, Easy_LogInfo = 1, Easy_LogWarning = 2, Easy_LogError = 3 };

/* What the host offers. Both callbacks may be null, and may run on any thread until Shutdown ends. */
typedef struct Easy_Host {
  uint32_t size;
  uint32_t version; /* EASY_ABI_VERSION */
  void* context;
  void (*log)(void* context, int32_t level, Easy_Text message);
  /* `notice` is an Easy_*_Notice code and `params` its struct. Ignore those you do not know. */
  void (*notify)(void* context, QTSS_Role notice, const void* params);
} Easy_Host;

typedef struct Easy_Instance Easy_Instance;

/* What the module offers. All but `release` are thread-safe; `done` may be null. */
typedef struct Easy_Module {
  uint32_t size;
  uint32_t version;
  Easy_Instance* instance;
  /* Starts a call and returns without waiting for Redis. Lifecycle roles end before it returns. */
  void (*dispatch)(Easy_Instance* instance, QTSS_Role role, const void* params, Easy_Completion done,
                   void* context);
  /* The same, but returns the outcome's error once `done` has run. */
  QTSS_Error (*call)(Easy_Instance* instance, QTSS_Role role, const void* params, Easy_Completion done,
                     void* context);
  /* Shuts the instance down if need be, and frees it. Nothing else may be using it. */
  void (*release)(Easy_Instance* instance);
  /* As `dispatch`, on behalf of a client that the call statistics name: an address, never a credential. */
  void (*dispatch_for)(Easy_Instance* instance, Easy_Text client, QTSS_Role role, const void* params,
                       Easy_Completion done, void* context);
} Easy_Module;

/* A module's one symbol, <Name>_Main. Each call makes an independent instance. Set `module->size`. */
typedef QTSS_Error (*Easy_ModuleMain)(const Easy_Host* host, Easy_Module* module);

#ifdef __cplusplus
}
#endif
#endif
