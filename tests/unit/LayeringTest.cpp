#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "tests/support/Paths.h"

namespace easy::test {
namespace {

namespace fs = std::filesystem;

// The folders that each folder may include from, beside itself.
const std::map<std::string, std::vector<std::string>> kLayers = {
    {"os/", {}},
    {"task/", {"os/"}},
    {"module/include/", {}},
    {"module/redis/", {"task/", "os/"}},
    {"module/core/", {"module/include/", "module/redis/", "task/", "os/"}},
    {"module/roles/", {"module/include/", "module/core/", "module/redis/", "task/", "os/"}},
    {"streaming_stub/", {"module/include/", "task/", "os/"}},
};

// The repository file that a line of `file` includes, from the top. Empty for any other line.
std::string IncludedFile(const fs::path& file, const std::string& line) {
  if (!line.starts_with("#include")) return "";
  const size_t start = line.find_first_of("\"<") + 1;
  const std::string name = line.substr(start, line.find_first_of("\">", start) - start);
  for (const fs::path& folder :
       {file.parent_path(), fs::path(SourcePath("")), fs::path(SourcePath("module/include"))}) {
    if (fs::is_regular_file(folder / name)) return fs::relative(folder / name, SourcePath(""));
  }
  return "";
}

TEST(LayeringTest, IncludesRunOneWay) {
  for (auto [layer, allowed] : kLayers) {
    allowed.push_back(layer);
    int includes = 0;
    for (const auto& entry : fs::recursive_directory_iterator(SourcePath(layer))) {
      const fs::path& file = entry.path();
      if (file.extension() != ".h" && file.extension() != ".cpp") continue;
      std::ifstream lines(file);
      for (std::string line; std::getline(lines, line);) {
        const std::string included = IncludedFile(file, line);
        if (included.empty()) continue;
        ++includes;
        EXPECT_TRUE(
            std::ranges::any_of(allowed, [&](const auto& folder) { return included.starts_with(folder); }))
            << file << " may not include " << included;
      }
    }
    EXPECT_GT(includes, 0) << layer << " has moved";
  }
}

}  // namespace
}  // namespace easy::test
