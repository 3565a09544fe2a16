#include "tests/support/TempDir.h"

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "os/File.h"

namespace easy::test {

TempDir::TempDir() : fPath(std::filesystem::temp_directory_path() / "easy-XXXXXX") {
  if (mkdtemp(fPath.data()) == nullptr) throw std::runtime_error("cannot make " + fPath);
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(fPath, ignored);
}

std::string TempDir::Write(const std::string& name, std::string_view content) const {
  if (!(std::ofstream(Path(name), std::ios::binary) << content << std::flush)) {
    throw std::runtime_error("cannot write " + Path(name));
  }
  return Path(name);
}

std::string TempDir::Read(const std::string& name) const {
  const Result<std::string> content = ReadFile(Path(name), SIZE_MAX);
  return content.Ok() ? *content : "";
}

}  // namespace easy::test
