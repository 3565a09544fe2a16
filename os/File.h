#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "os/Status.h"

namespace easy {

// Owns a descriptor, and closes it.
class FileDescriptor {
 public:
  FileDescriptor() = default;
  explicit FileDescriptor(int descriptor) : fDescriptor(descriptor) {}
  ~FileDescriptor();
  FileDescriptor(FileDescriptor&& other) noexcept : fDescriptor(std::exchange(other.fDescriptor, -1)) {}
  FileDescriptor& operator=(FileDescriptor other) noexcept {
    std::swap(fDescriptor, other.fDescriptor);
    return *this;
  }

  int Get() const { return fDescriptor; }
  bool IsOpen() const { return fDescriptor >= 0; }

 private:
  int fDescriptor = -1;
};

// Fails with kNotFound when there is no such file, and with kTooLarge past `maxBytes`.
Result<std::string> ReadFile(const std::string& path, size_t maxBytes);

// Replaces the file whole or not at all: if it is kDurable, also across a power cut, which takes a wait for
// the disk. Only its owner can read it.
enum class Durability { kDurable, kFleeting };
Status WriteFileAtomically(const std::string& path, std::string_view content,
                           Durability durability = Durability::kDurable);

// Makes the folder, and those above it, if need be. Only its owner can enter a new one.
Status MakePrivateFolder(const std::string& path);

// Locks the file, made if need be, until the descriptor closes. Fails with kExhausted if it is held.
Result<FileDescriptor> LockFile(const std::string& path);

}  // namespace easy
