// The plugin's entry point: the C functions that a host calls, and the wall that stops exceptions.
#include "EasyRedisModule.h"

#include <exception>

#include "module/Instance.h"
#include "module/core/Params.h"

struct Easy_Instance : easy::Instance {
  using Instance::Instance;
};

namespace {

// An exception can only come before the call has been taken on, so it has not been answered yet.
template <auto method>
void Enter(Easy_Instance* instance, QTSS_Role role, const void* params, Easy_Completion done,
           void* context) noexcept {
  const easy::Responder responder{done, context};
  try {
    (instance->*method)(role, params, responder);
  } catch (const std::exception& error) {
    responder.Fail(QTSS_RequestFailed, error.what());
  }
}

QTSS_Error Call(Easy_Instance* instance, QTSS_Role role, const void* params, Easy_Completion done,
                void* context) noexcept {
  struct Relay {
    easy::Responder host;
    QTSS_Error error;
  } relay{{done, context}, QTSS_NoErr};
  const Easy_Completion keepError = [](void* self, const Easy_Outcome* outcome) {
    auto& [host, error] = *static_cast<Relay*>(self);
    error = outcome->error;
    if (host.done != nullptr) host.done(host.context, outcome);
  };
  Enter<&easy::Instance::CallAndWait>(instance, role, params, keepError, &relay);
  return relay.error;
}

}  // namespace

QTSS_Error EasyRedisModule_Main(const Easy_Host* host, Easy_Module* module) {
  Easy_Host whole;
  if (host == nullptr || module == nullptr || module->size < sizeof(Easy_Module) ||
      !easy::Widen(host, &whole, sizeof whole).Ok()) {
    return QTSS_BadArgument;
  }
  if (whole.version >> 16 != EASY_ABI_VERSION >> 16) return QTSS_WrongVersion;
  try {
    *module = {.size = sizeof(Easy_Module),
               .version = EASY_ABI_VERSION,
               .instance = new Easy_Instance(whole),
               .dispatch = Enter<&easy::Instance::Dispatch>,
               .call = Call,
               .release = [](Easy_Instance* instance) noexcept { delete instance; }};
  } catch (const std::exception&) {
    return QTSS_RequestFailed;
  }
  return QTSS_NoErr;
}
