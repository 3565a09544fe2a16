// The plugin's entry point: the C functions that a host calls, and the wall that stops exceptions.
#include "EasyRedisModule.h"

#include <cstring>
#include <exception>

#include "module/Instance.h"
#include "module/core/Params.h"

struct Easy_Instance : easy::Instance {
  using Instance::Instance;
};

namespace {

// An exception can only come before the call has been taken on, so it has not been answered yet.
template <auto method, typename... More>
void Enter(Easy_Instance* instance, More... more, QTSS_Role role, const void* params, Easy_Completion done,
           void* context) noexcept {
  const easy::Responder responder{done, context};
  try {
    (instance->*method)(more..., role, params, responder);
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
  if (host == nullptr || module == nullptr || module->size < offsetof(Easy_Module, dispatch_for) ||
      !easy::Widen(host, &whole, sizeof whole).Ok()) {
    return QTSS_BadArgument;
  }
  if (whole.version >> 16 != EASY_ABI_VERSION >> 16) return QTSS_WrongVersion;
  try {
    const Easy_Module offered{.size = std::min<uint32_t>(module->size, sizeof(Easy_Module)),
                              .version = EASY_ABI_VERSION,
                              .instance = new Easy_Instance(whole),
                              .dispatch = Enter<&easy::Instance::Dispatch>,
                              .call = Call,
                              .release = [](Easy_Instance* instance) noexcept { delete instance; },
                              .dispatch_for = Enter<&easy::Instance::DispatchFor, Easy_Text>};
    std::memcpy(module, &offered, offered.size);
  } catch (const std::exception&) {
    return QTSS_RequestFailed;
  }
  return QTSS_NoErr;
}
