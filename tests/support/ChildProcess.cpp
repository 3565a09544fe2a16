#include "tests/support/ChildProcess.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "os/File.h"

namespace easy::test {
namespace {

std::vector<char*> Pointers(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> Environment(const std::vector<std::string>& overrides) {
  std::vector<std::string> all = overrides;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view ours = *entry;
    const std::string_view name = ours.substr(0, ours.find('=') + 1);
    if (std::ranges::none_of(overrides, [name](const std::string& own) { return own.starts_with(name); })) {
      all.emplace_back(ours);
    }
  }
  return all;
}

FileDescriptor Create(const std::string& path) {
  return FileDescriptor(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
}

}  // namespace

ChildProcess::ChildProcess(std::vector<std::string> command, const ProcessOptions& options) {
  // Other threads may hold the allocator's lock, so the child gets everything ready-made.
  std::vector<std::string> environment = Environment(options.environment);
  const std::vector<char*> arguments = Pointers(command);
  const std::vector<char*> variables = Pointers(environment);
  const FileDescriptor streams[] = {Create(fFiles.Path("input")), Create(fFiles.Path("output")),
                                    Create(fFiles.Path("errors"))};
  const pid_t parent = getpid();
  fPid = fork();
  if (fPid < 0) throw std::runtime_error("cannot start " + command.front());
  if (fPid > 0) return;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int stream = 0; stream < 3; ++stream) dup2(streams[stream].Get(), stream);
  if (getppid() == parent && (options.directory.empty() || chdir(options.directory.c_str()) == 0)) {
    execvpe(arguments.front(), arguments.data(), variables.data());
  }
  _exit(127);
}

ChildProcess::~ChildProcess() {
  Signal(SIGKILL);
  if (!fStatus) waitpid(fPid, nullptr, 0);
}

void ChildProcess::Signal(int signal) {
  if (IsRunning()) kill(fPid, signal);
}

bool ChildProcess::IsRunning() {
  int status = 0;
  if (!fStatus && waitpid(fPid, &status, WNOHANG) == fPid) {
    fStatus = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return !fStatus;
}

std::optional<int> ChildProcess::Wait(Milliseconds limit) {
  return Eventually([this] { return !IsRunning(); }, limit) ? fStatus : std::nullopt;
}

}  // namespace easy::test
