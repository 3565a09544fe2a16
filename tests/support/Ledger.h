#pragma once

#include <map>
#include <memory>

#include "tests/support/LoadedModule.h"

namespace easy::test {

// Keeps the outcomes of dispatched calls. Thread-safe, and its callbacks may outlive it.
class Ledger {
 public:
  struct Entry : Outcome {
    size_t call;  // counts Next() from 0
  };

  // The callback for one more call. `onResult` sees the result of a success.
  LoadedModule::Done Next(std::function<void(const void*)> onResult = nullptr);

  size_t Pending() const;
  // Waits for every call, or throws. Gives them in the order they completed.
  std::vector<Entry> Await() const;
  // Waits likewise. Gives each message of an error other than the `expected` ones, and how often it came.
  std::map<std::string, int> Failures(const std::vector<QTSS_Error>& expected = {}) const;
  // Of the calls that have completed.
  size_t Count(QTSS_Error error) const;

 private:
  struct Book {
    std::mutex mutex;
    size_t calls = 0;
    std::vector<Entry> entries;
  };

  std::shared_ptr<Book> fBook = std::make_shared<Book>();
};

}  // namespace easy::test
