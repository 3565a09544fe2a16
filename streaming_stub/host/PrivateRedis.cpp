#include "streaming_stub/host/PrivateRedis.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <sstream>

#include "os/Text.h"
#include "streaming_stub/host/Log.h"
#include "streaming_stub/host/StateFolder.h"

namespace easy::stub {
namespace {

using namespace std::chrono_literals;

constexpr const char* kSocketName = "redis.sock";
constexpr const char* kLogName = "redis.log";
constexpr auto kPatience = 10s;   // for it to start, and to stop
constexpr auto kRespawnGap = 1s;  // between starts of one that keeps dying
constexpr auto kCheckEvery = 200ms;

std::string FindProgram() {
  const char* path = std::getenv("PATH");
  for (const char* name : {"redis-server", "valkey-server"}) {
    std::istringstream folders(path != nullptr ? path : "/usr/local/bin:/usr/bin");
    for (std::string folder; std::getline(folders, folder, ':');) {
      const std::filesystem::path program = std::filesystem::path(folder) / name;
      if (access(program.c_str(), X_OK) == 0) return std::filesystem::absolute(program);
    }
  }
  return {};
}

// Short enough for a socket address, and needing no escapes in a URL.
bool IsPlainSocketPath(std::string_view path) {
  return path.size() < sizeof(sockaddr_un::sun_path) && std::ranges::all_of(path, [](unsigned char c) {
           return std::isalnum(c) != 0 || c == '/' || c == '.' || c == '-' || c == '_';
         });
}

bool TakesConnections(const std::string& path) {
  const FileDescriptor probe(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  return connect(probe.Get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
}

// Between fork and exec, so only system calls.
[[noreturn]] void BecomeRedis(const char* program, pid_t parent, int folder, int log) {
  // SIGKILL loses nothing: Redis hands each write to the kernel before it replies. With
  // `appendfsync everysec` it would not, while a sync is slow.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A session of its own keeps Ctrl-C from stopping it before the module has said goodbye.
  setsid();
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (getppid() == parent && fchdir(folder) == 0 && dup2(log, STDOUT_FILENO) >= 0 &&
      dup2(log, STDERR_FILENO) >= 0) {
    execl(program, program, "--port", "0", "--unixsocket", kSocketName, "--unixsocketperm", "600",
          "--appendonly", "yes", "--appendfsync", "no", "--save", "", "--loglevel", "warning", nullptr);
  }
  _exit(127);
}

}  // namespace

Result<std::unique_ptr<PrivateRedis>> PrivateRedis::Start(EventThread& thread, const std::string& folder) {
  std::string program = FindProgram();
  if (program.empty()) {
    return Status(Status::kFailed,
                  "no Redis is named and redis-server is not on the PATH; install it, or set "
                  "modules.EasyRedisModule.redis.url");
  }
  if (Status made = MakePrivateFolder(folder); !made.Ok()) return made;
  std::unique_ptr<PrivateRedis> redis(new PrivateRedis(thread, std::move(program), folder));
  if (Status spawned = redis->Spawn(); !spawned.Ok()) return spawned;
  if (Status ready = redis->AwaitSocket(); !ready.Ok()) return ready;
  redis->fSupervisor.Wake();
  return redis;
}

PrivateRedis::PrivateRedis(EventThread& thread, std::string program, std::string folder)
    : fProgram(std::move(program)),
      fFolder(std::move(folder)),
      fFolderHandle(open(fFolder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)),
      fSocket(std::filesystem::absolute(fFolder) / kSocketName),
      fSupervisor(thread, [this] { return Supervise(); }) {
  if (!IsPlainSocketPath(fSocket))
    fSocket = fmt::format("/proc/self/fd/{}/{}", fFolderHandle.Get(), kSocketName);
}

PrivateRedis::~PrivateRedis() {
  if (HasExited()) return;
  kill(fProcess, SIGTERM);
  kill(fProcess, SIGCONT);
  for (const TimePoint deadline = Now() + kPatience; Now() < deadline; std::this_thread::sleep_for(5ms)) {
    if (HasExited()) return;
  }
  kill(fProcess, SIGKILL);
  waitpid(fProcess, nullptr, 0);
}

Status PrivateRedis::Spawn() {
  fNextSpawn = Now() + kRespawnGap;
  const FileDescriptor log(
      openat(fFolderHandle.Get(), kLogName, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  const pid_t parent = getpid();
  fProcess = log.IsOpen() ? fork() : -1;
  if (fProcess == 0) BecomeRedis(fProgram.c_str(), parent, fFolderHandle.Get(), log.Get());
  if (fProcess > 0) return {};
  return {Status::kFailed,
          fmt::format("cannot start the private Redis in {}: {}", fFolder, ErrnoText(errno))};
}

Status PrivateRedis::AwaitSocket() {
  for (const TimePoint deadline = Now() + kPatience; Now() < deadline && !HasExited();
       std::this_thread::sleep_for(5ms)) {
    if (TakesConnections(fSocket)) return {};
  }
  return {Status::kFailed, "the private Redis did not start; " + LastWords()};
}

bool PrivateRedis::HasExited() {
  if (fProcess > 0 && waitpid(fProcess, nullptr, WNOHANG) != 0) fProcess = -1;
  return fProcess < 0;
}

std::string PrivateRedis::LastWords() const {
  const std::string path = fmt::format("{}/{}", fFolder, kLogName);
  Result<std::string> log = ReadFile(path, size_t{1} << 20);
  if (!log.Ok() || log->empty()) return "see " + path;
  log->pop_back();
  return fmt::format("{} ends with: {}", path, log->substr(log->rfind('\n') + 1));
}

TimePoint PrivateRedis::Supervise() {
  if (HasExited() && Now() >= fNextSpawn) {
    Log(LogLevel::kWarning, "the private Redis stopped and is being started again; {}", LastWords());
    if (const Status spawned = Spawn(); !spawned.Ok()) LogLine(LogLevel::kError, spawned.Message());
  }
  return Now() + kCheckEvery;
}

}  // namespace easy::stub
