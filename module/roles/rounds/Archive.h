#pragma once

#include "module/roles/rounds/ArchiveFile.h"
#include "module/roles/rounds/RoundStore.h"

namespace easy {

// This node's archive, if it has one, and the thread that works on it. Event thread only.
class Archive {
 public:
  Archive(Services& services, RoundStore& store);

  bool Exists() const { return !fPath.empty(); }

  // Runs `work` on the archive's thread, and then `done` on this one, never before returning.
  void Use(std::function<void(ArchiveFile&)> work, StatusCallback done);
  // Copies a closed round from Redis unless it is here already, and notes in Redis that it is archived.
  void Take(const RoundState& state, StatusCallback done);

  // Waits for the work that has been begun, and refuses more.
  void Close();

 private:
  struct Copy;
  using CopyPointer = std::shared_ptr<Copy>;

  Status Work(const std::function<void(ArchiveFile&)>& work);
  void Confirm(const CopyPointer& copy);
  void CopyPage(const CopyPointer& copy);
  void Mark(const CopyPointer& copy);

  Services& fServices;
  RoundStore& fStore;
  const std::string fPath;
  bool fIsClosed = false;
  std::optional<ArchiveFile> fFile;      // for that thread alone
  std::unique_ptr<EventThread> fThread;  // made when first needed
};

}  // namespace easy
