/* The smallest host: host MODULE YAML registers a camera and reads it back. */
#include <EasyRedisModule.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static Easy_Text Text(const char* text) { return (Easy_Text){text, strlen(text)}; }

static void PrintDevice(void* context, const Easy_Outcome* outcome) {
  const Easy_Device* device = outcome->result;
  if (outcome->error != QTSS_NoErr) return;
  fprintf(context, "%.*s is %.*s\n", (int)device->serial.size, device->serial.data, (int)device->name.size,
          device->name.data);
}

int main(int argc, char** argv) {
  void* library = argc == 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
  if (library == NULL) return 2;
  Easy_ModuleMain entry = NULL;
  *(void**)&entry = dlsym(library, "EasyRedisModule_Main");

  const Easy_Host host = {.size = sizeof host, .version = EASY_ABI_VERSION};
  Easy_Module module = {.size = sizeof module};
  if (entry == NULL || entry(&host, &module) != QTSS_NoErr) return 3;

  const QTSS_Prefs_Params prefs = {.size = sizeof prefs, .yaml = Text(argv[2])};
  const QTSS_Initialize_Params start = {.size = sizeof start, .prefs = &prefs, .port = 10000};
  const Easy_DeviceInfo_Params camera = {
      .size = sizeof camera, .serial = Text("gate"), .name = Text("Front gate")};
  const Easy_Serial_Params query = {.size = sizeof query, .serial = camera.serial};
  const bool failed = module.call(module.instance, QTSS_Initialize_Role, &start, NULL, NULL) ||
                      module.call(module.instance, Easy_RedisSetDevice_Role, &camera, NULL, NULL) ||
                      module.call(module.instance, Easy_RedisGetDevice_Role, &query, PrintDevice, stdout);
  module.release(module.instance);
  dlclose(library);
  return failed;
}
