/* A whole host. `host REDIS_URL` takes a camera through the four core roles, blocking and then not.
 * The build defines MODULE_PATH as where EasyRedisModule.so is. */
#include <EasyRedisModule.h>
#include <dlfcn.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define PRINTED(text) (int)(text).size, (text).data

static Easy_Module module = {.size = sizeof module};
static sem_t completed;

static Easy_Text Text(const char* text) { return (Easy_Text){text, strlen(text)}; }

static void Log(void* context, int32_t level, Easy_Text message) {
  if (level >= Easy_LogWarning) fprintf(context, "module: %.*s\n", PRINTED(message));
}

/* One call, and what came of it. */
typedef struct Step {
  const char* name;
  QTSS_Role role;
  const void* params;
  bool failed;
  char report[256];
} Step;

/* May run on the module's thread. The outcome ends with this function, so it copies what it needs. */
static void OnDone(void* context, const Easy_Outcome* outcome) {
  Step* step = context;
  step->failed = outcome->error != QTSS_NoErr;
  if (step->failed) {
    snprintf(step->report, sizeof step->report, "%.*s", PRINTED(outcome->message));
  } else if (step->role == Easy_RedisGetAssociatedDarwin_Role) {
    const QTSS_GetAssociatedDarwin_Result* route = outcome->result;
    snprintf(step->report, sizeof step->report, "rtsp://%.*s:%d", PRINTED(route->ip), (int)route->rtsp_port);
  } else if (step->role == Easy_RedisDelDevice_Role) {
    const Easy_DelDevice_Result* goodbye = outcome->result;
    strcpy(step->report, goodbye->removed ? "removed" : "it was gone");
  } else {
    strcpy(step->report, "ok");
  }
  sem_post(&completed);
}

static void Run(const char* title, Step* steps, int count, bool blocking) {
  for (int i = 0; i < count; ++i) {
    if (blocking) {
      module.call(module.instance, steps[i].role, steps[i].params, OnDone, &steps[i]);
    } else {
      module.dispatch(module.instance, steps[i].role, steps[i].params, OnDone, &steps[i]);
    }
  }
  for (int i = 0; i < count; ++i) sem_wait(&completed);
  for (int i = 0; i < count; ++i) {
    printf("%s %s: %s\n", title, steps[i].name, steps[i].report);
    if (steps[i].failed) exit(1);
  }
}

static void VisitOfACamera(bool blocking) {
  /* Names this connection of the camera. No later one may have the same, even after a restart. */
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  char session[48];
  snprintf(session, sizeof session, "%lld.%ld", (long long)now.tv_sec, now.tv_nsec);

  const Easy_Text serial = Text("gate");
  const Easy_TTL_Params alive = {.size = sizeof alive, .load = 1};
  const Easy_DeviceInfo_Params hello = {.size = sizeof hello, .serial = serial, .session = Text(session)};
  const QTSS_GetAssociatedDarwin_Params stream = {.size = sizeof stream, .serial = serial, .channel = 1};
  const Easy_DeviceSession_Params bye = {.size = sizeof bye, .serial = serial, .session = hello.session};
  Step steps[] = {
      {.name = "TTL", .role = Easy_RedisTTL_Role, .params = &alive},
      {.name = "SetDevice", .role = Easy_RedisSetDevice_Role, .params = &hello},
      {.name = "GetAssociatedDarwin", .role = Easy_RedisGetAssociatedDarwin_Role, .params = &stream},
      {.name = "DelDevice", .role = Easy_RedisDelDevice_Role, .params = &bye}};
  Run(blocking ? "call" : "dispatch", steps, 4, blocking);
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s REDIS_URL\n", argv[0]);
    return 2;
  }
  void* library = dlopen(MODULE_PATH, RTLD_NOW);
  Easy_ModuleMain entry = NULL;
  if (library != NULL) *(void**)&entry = dlsym(library, "EasyRedisModule_Main");
  const Easy_Host host = {.size = sizeof host, .version = EASY_ABI_VERSION, .context = stderr, .log = Log};
  if (entry == NULL || entry(&host, &module) != QTSS_NoErr) {
    fprintf(stderr, "cannot load the module: %s\n", entry == NULL ? dlerror() : "it is of another version");
    return 1;
  }
  sem_init(&completed, 0, 0);

  /* The prefix keeps this made-up media node away from real cameras. */
  const QTSS_Prefs_Params prefs = {
      .size = sizeof prefs, .yaml = Text("redis: {key_prefix: 'example:', timeout: 20s}\nnode_ttl: 1m")};
  const QTSS_Initialize_Params start = {
      .size = sizeof start, .prefs = &prefs, .port = 10000, .redis_url = Text(argv[1])};
  const Easy_MediaNode_Params node = {
      .size = sizeof node, .node = Text("a"), .ip = Text("192.0.2.5"), .http_port = 10008, .rtsp_port = 554};
  Step setUp[] = {{.name = "Initialize", .role = QTSS_Initialize_Role, .params = &start},
                  {.name = "SetMediaNode", .role = Easy_RedisSetMediaNode_Role, .params = &node}};
  Run("call", setUp, 2, true);

  VisitOfACamera(true);
  VisitOfACamera(false);
  module.release(module.instance);
  return 0;
}
