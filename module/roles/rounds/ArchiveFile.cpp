#include "module/roles/rounds/ArchiveFile.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/VariadicBind.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>

#include "EasyViews.h"
#include "os/File.h"

namespace easy {
namespace {

constexpr int kVersion = 1;
constexpr int kBusyMs = 1000;
constexpr const char* kMoved = "it was moved or deleted while a round was being written";

constexpr const char* kSchema = R"sql(
CREATE TABLE rounds (
  id TEXT PRIMARY KEY, name TEXT NOT NULL, series TEXT NOT NULL, opens_at TEXT NOT NULL, closes_at TEXT NOT NULL,
  codes INTEGER NOT NULL, reserved_codes INTEGER NOT NULL);
CREATE INDEX rounds_by_name ON rounds (name);
CREATE TABLE winners (
  round_id TEXT, place INTEGER, account TEXT NOT NULL, code TEXT NOT NULL, rank TEXT NOT NULL, won_at TEXT NOT NULL,
  PRIMARY KEY (round_id, place)) WITHOUT ROWID;
CREATE TABLE counts (
  round_id TEXT, rank TEXT, visits INTEGER, visits_won INTEGER, visits_duplicate INTEGER, visits_lost INTEGER,
  visits_not_open INTEGER, accounts_won INTEGER, accounts_lost INTEGER,
  PRIMARY KEY (round_id, rank)) WITHOUT ROWID;
PRAGMA user_version = 1;
)sql";

template <typename... Values>
void Execute(SQLite::Statement& statement, const Values&... values) {
  statement.reset();
  SQLite::bind(statement, values...);
  statement.exec();
}

std::unique_ptr<SQLite::Database> Open(const std::string& path) {
  // It holds codes, and SQLite would make it for all to read.
  std::ignore = FileDescriptor(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  auto database = std::make_unique<SQLite::Database>(path, SQLite::OPEN_READWRITE, kBusyMs);
  SQLite::Transaction transaction(*database, SQLite::TransactionBehavior::IMMEDIATE);
  const int version = database->execAndGet("PRAGMA user_version").getInt();
  if (version == 0) {
    database->exec(kSchema);
  } else if (version != kVersion) {
    throw std::runtime_error(
        fmt::format("its schema has version {}, and this build knows only {}; upgrade", version, kVersion));
  }
  transaction.commit();
  database->exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
  return database;
}

// Whether its path no longer leads to the file that is open.
bool HasMoved(const SQLite::Database& database) {
  int hasMoved = 0;
  database.check(sqlite3_file_control(database.getHandle(), "main", SQLITE_FCNTL_HAS_MOVED, &hasMoved));
  return hasMoved != 0;
}

void ReopenIfMoved(std::unique_ptr<SQLite::Database>& database) {
  if (!HasMoved(*database)) return;
  const std::string path = database->getFilename();
  database.reset();
  database = Open(path);
}

int64_t CountWinners(const SQLite::Database& database, const RoundName& round) {
  SQLite::Statement query(database, "SELECT count(*) FROM winners WHERE round_id = ?");
  query.bind(1, round.id);
  query.executeStep();
  return query.getColumn(0).getInt64();
}

}  // namespace

ArchiveFile::ArchiveFile(const std::string& path) : fDatabase(Open(path)) {}

ArchiveFile::~ArchiveFile() = default;

std::optional<std::string> ArchiveFile::Find(const std::string& name) {
  ReopenIfMoved(fDatabase);
  SQLite::Statement query(*fDatabase, "SELECT id FROM rounds WHERE name = ? ORDER BY rowid DESC LIMIT 1");
  query.bind(1, name);
  return query.executeStep() ? std::optional(query.getColumn(0).getString()) : std::nullopt;
}

bool ArchiveFile::Has(const RoundName& round) {
  ReopenIfMoved(fDatabase);
  SQLite::Statement query(*fDatabase, "SELECT 1 FROM rounds WHERE id = ?");
  query.bind(1, round.id);
  return query.executeStep();
}

int64_t ArchiveFile::AddWinners(const RoundName& round, const std::vector<std::string>& entries,
                                int64_t count) {
  ReopenIfMoved(fDatabase);
  SQLite::Transaction transaction(*fDatabase, SQLite::TransactionBehavior::IMMEDIATE);
  SQLite::Statement insert(*fDatabase, "INSERT OR REPLACE INTO winners VALUES (?, ?, ?, ?, ?, ?)");
  for (const std::string& entry : entries) {
    WinEntry win(entry);
    if (win.roundId != round.id) continue;
    const std::string rank(kRankNames[win.rank]);
    const std::string time = FormatTime(win.time);
    while (win.Next())
      Execute(insert, round.id, ++count, std::string(win.account), std::string(win.code), rank, time);
  }
  transaction.commit();
  return count;
}

void ArchiveFile::Commit(const RoundState& state, int64_t winners) {
  const int64_t given = state.counts[kOrdinary].accounts_won + state.counts[kAllowed].accounts_won;
  if (winners != given) {
    throw std::runtime_error(
        fmt::format("Redis has {} winners for {} codes that were given", winners, given));
  }
  const RoundName& round = state.round;
  ReopenIfMoved(fDatabase);
  if (CountWinners(*fDatabase, round) < winners) throw std::runtime_error(kMoved);
  SQLite::Transaction transaction(*fDatabase, SQLite::TransactionBehavior::IMMEDIATE);
  SQLite::Statement insertRound(*fDatabase, "INSERT OR REPLACE INTO rounds VALUES (?, ?, ?, ?, ?, ?, ?)");
  Execute(insertRound, round.id, round.name, round.series, FormatTime(state.opensAt),
          FormatTime(state.EndsAt()), state.size[kOrdinary], state.size[kAllowed]);
  SQLite::Statement insertCounts(*fDatabase,
                                 "INSERT OR REPLACE INTO counts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (const Easy_RankCounts& own : state.counts) {
    Execute(insertCounts, round.id, std::string(View(own.rank)), own.visits, own.visits_won,
            own.visits_duplicate, own.visits_lost, own.visits_not_open, own.accounts_won, own.accounts_lost);
  }
  transaction.commit();
  // So that the file is whole if it is moved without its log.
  fDatabase->exec("PRAGMA wal_checkpoint(TRUNCATE)");
  if (HasMoved(*fDatabase)) throw std::runtime_error(kMoved);
}

std::vector<ArchiveFile::Winner> ArchiveFile::ReadWinners(const std::string& id, int64_t skipped,
                                                          int64_t limit) {
  SQLite::Statement query(*fDatabase,
                          "SELECT account, code, rank, won_at FROM winners WHERE round_id = ? AND place > ? "
                          "ORDER BY place LIMIT ?");
  SQLite::bind(query, id, skipped, limit);
  std::vector<Winner> winners;
  const auto text = [&query](int column) { return query.getColumn(column).getString(); };
  while (query.executeStep()) winners.push_back({text(0), text(1), text(2), text(3)});
  return winners;
}

}  // namespace easy
