#include "os/File.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>

#include "os/Text.h"

namespace easy {
namespace {

Status LastError(std::string_view action, const std::string& path) {
  const int error = errno;
  return {error == ENOENT ? Status::kNotFound : Status::kFailed,
          fmt::format("cannot {} {}: {}", action, path, ErrnoText(error))};
}

bool WriteAll(const FileDescriptor& file, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(file.Get(), content.data(), content.size());
    if (written < 0) return false;
    content.remove_prefix(written);
  }
  return true;
}

}  // namespace

FileDescriptor::~FileDescriptor() {
  if (IsOpen()) close(fDescriptor);
}

Result<std::string> ReadFile(const std::string& path, size_t maxBytes) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.IsOpen()) return LastError("read", path);
  std::string content;
  std::array<char, 16384> chunk{};
  while (content.size() <= maxBytes) {
    const ssize_t size = read(file.Get(), chunk.data(), chunk.size());
    if (size < 0) return LastError("read", path);
    if (size == 0) return content;
    content.append(chunk.data(), size);
  }
  return Status(Status::kTooLarge, fmt::format("{} is larger than the limit of {} bytes", path, maxBytes));
}

Status WriteFileAtomically(const std::string& path, std::string_view content, Durability durability) {
  std::string draft = path + ".XXXXXX";
  const FileDescriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file.IsOpen()) return LastError("write", path);
  if (WriteAll(file, content) && (durability == Durability::kFleeting || fsync(file.Get()) == 0) &&
      rename(draft.c_str(), path.c_str()) == 0)
    return {};
  Status failure = LastError("write", path);
  unlink(draft.c_str());
  return failure;
}

Status MakePrivateFolder(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::create_directories(path, error)) fs::permissions(path, fs::perms::owner_all, error);
  if (!error) return {};
  return {Status::kFailed, fmt::format("cannot make the folder {}: {}", path, error.message())};
}

Result<FileDescriptor> LockFile(const std::string& path) {
  FileDescriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file.IsOpen()) return LastError("open", path);
  if (flock(file.Get(), LOCK_EX | LOCK_NB) == 0) return file;
  if (errno != EWOULDBLOCK) return LastError("lock", path);
  return Status(Status::kExhausted, fmt::format("{} is locked by another process", path));
}

}  // namespace easy
