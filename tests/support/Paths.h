#pragma once

#include <string>

namespace easy::test {

// Absolute paths of a file in the repository, a program of this build, and this build's module.
std::string SourcePath(const std::string& relative);
std::string ProgramPath(const std::string& name);
std::string ModulePath();

}  // namespace easy::test
