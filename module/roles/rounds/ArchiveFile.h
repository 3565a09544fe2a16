#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "module/roles/rounds/RoundState.h"

namespace SQLite {
class Database;
}

namespace easy {

// The SQLite file of closed rounds. A round's winners are written first, as often as it takes, and count
// once its own row is there. Every method blocks, and throws on failure. One thread at a time.
class ArchiveFile {
 public:
  struct Winner {
    std::string account, code, rank, wonAt;
  };

  explicit ArchiveFile(const std::string& path);
  ~ArchiveFile();

  // The id of the latest round of that name.
  std::optional<std::string> Find(const std::string& name);
  bool Has(const RoundName& round);

  // Writes the round's wins that are in these entries of the log, after `count` others. Gives the new count.
  int64_t AddWinners(const RoundName& round, const std::vector<std::string>& entries, int64_t count);
  void Commit(const RoundState& state, int64_t winners);

  std::vector<Winner> ReadWinners(const std::string& id, int64_t skipped, int64_t limit);

 private:
  std::unique_ptr<SQLite::Database> fDatabase;
};

}  // namespace easy
