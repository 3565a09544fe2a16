#include "tests/support/Ledger.h"

#include "tests/support/Eventually.h"

namespace easy::test {

LoadedModule::Done Ledger::Next(std::function<void(const void*)> onResult) {
  const std::lock_guard lock(fBook->mutex);
  return [book = fBook, call = fBook->calls++, onResult = std::move(onResult)](const Easy_Outcome& outcome) {
    if (onResult && outcome.error == QTSS_NoErr) onResult(outcome.result);
    const std::lock_guard entering(book->mutex);
    book->entries.push_back({{outcome.error, std::string(View(outcome.message))}, call});
  };
}

size_t Ledger::Pending() const {
  const std::lock_guard lock(fBook->mutex);
  return fBook->calls - fBook->entries.size();
}

std::vector<Ledger::Entry> Ledger::Await() const {
  test::Await("each call to complete once", [this] { return Pending() == 0; });
  const std::lock_guard lock(fBook->mutex);
  return fBook->entries;
}

std::map<std::string, int> Ledger::Failures(const std::vector<QTSS_Error>& expected) const {
  std::map<std::string, int> failures;
  for (const Entry& entry : Await()) {
    if (!entry.Ok() && std::ranges::count(expected, entry.error) == 0) ++failures[entry.message];
  }
  return failures;
}

size_t Ledger::Count(QTSS_Error error) const {
  const std::lock_guard lock(fBook->mutex);
  return std::ranges::count(fBook->entries, error, &Entry::error);
}

}  // namespace easy::test
