#pragma once

#include <string>
#include <string_view>

namespace easy::test {

// A new folder, removed with all that is in it. Like the rest of tests/support, it throws on failure.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::string& Path() const { return fPath; }
  std::string Path(const std::string& name) const { return fPath + "/" + name; }

  // Gives the file's path.
  std::string Write(const std::string& name, std::string_view content) const;
  // Empty when there is no such file.
  std::string Read(const std::string& name) const;

 private:
  std::string fPath;
};

}  // namespace easy::test
