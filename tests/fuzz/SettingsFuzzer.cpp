// Any text is either settings, for the host and for the module, or an error that says where.
#include <cstdlib>

#include "module/core/Cameras.h"
#include "module/core/Settings.h"
#include "streaming_stub/host/Settings.h"

namespace {

void CheckFailure(const easy::Status& status) {
  if (!status.Ok() && !status.Message().starts_with("f.yaml")) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string yaml(reinterpret_cast<const char*>(data), size);
  // Such settings would have it open whatever files it made up.
  if (yaml.find("rediss") != std::string::npos || yaml.find("tls") != std::string::npos) return 0;

  CheckFailure(easy::stub::Settings::Parse(yaml, "f.yaml").GetStatus());
  for (const std::string_view section : {easy::stub::kModuleSection, std::string_view()}) {
    easy::Result<easy::Settings> settings = easy::Settings::Parse(yaml, "f.yaml", 1, section);
    CheckFailure(settings.GetStatus());
    if (!settings.Ok()) continue;
    for (const easy::Camera* camera : settings->cameras->All()) (void)camera->IsOpen();
    if (!settings->Adopt(easy::Settings(*settings)).empty()) std::abort();
  }
  return 0;
}
