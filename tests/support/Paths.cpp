#include "tests/support/Paths.h"

namespace easy::test {

std::string SourcePath(const std::string& relative) { return EASY_SOURCE_DIR "/" + relative; }
std::string ProgramPath(const std::string& name) { return EASY_BUILD_DIR "/bin/" + name; }
std::string ModulePath() { return EASY_BUILD_DIR "/" EASY_MODULE_DIR "/EasyRedisModule.so"; }

}  // namespace easy::test
