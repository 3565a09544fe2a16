#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "os/Clock.h"
#include "os/Endpoint.h"
#include "os/Status.h"

namespace easy {

// Each setting's value in force, given or default, by its full dotted key. It holds secrets.
using ConfigValues = std::map<std::string, std::string>;

// The keys whose values differ.
std::vector<std::string> ChangedKeys(const ConfigValues& before, const ConfigValues& after);

// One mapping of a YAML document, read strictly. The calls made on it are the schema: each leaves
// its `value` alone when the key is absent, and any key that nobody asked for is an error. The first
// error is kept for Finish(), so a reader needs no checks of its own.
class ConfigSection {
 public:
  // The mapping at the dotted `path` of `yaml`, which begins on `line` of `file`. Keys outside that
  // mapping are somebody else's, and are not judged.
  static ConfigSection Parse(std::string_view yaml, std::string_view file, int64_t line = 1,
                             std::string_view path = {});

  bool Has(std::string_view key) const;
  ConfigSection Section(std::string_view key) const;
  // The mapping at the top of the document.
  ConfigSection Top() const;
  // Gives `read` each mapping in a list. Their values are not among those of Finish().
  void ReadEach(std::string_view key, const std::function<void(const ConfigSection&)>& read) const;
  // Accepts the key, whatever is under it.
  void Skip(std::string_view key) const;
  // A hash of what is under the key, as it was typed, but for the values of `secretKey`.
  uint64_t Fingerprint(std::string_view key, std::string_view secretKey) const;

  // ${NAME} in any value reads the environment.
  void Read(std::string_view key, std::string& value) const;
  void Read(std::string_view key, bool& value) const;
  void Read(std::string_view key, int64_t& value, int64_t min, int64_t max) const;
  void Read(std::string_view key, Milliseconds& value, Milliseconds min, Milliseconds max) const;
  void Read(std::string_view key, Endpoint& value) const;
  void Read(std::string_view key, std::vector<std::string>& values) const;
  // A relative path, given or default, starts from the file's folder. Empty stays empty.
  void ReadPath(std::string_view key, std::string& value) const;

  // Reports "file:line: full.key " followed by `problem`, which must hold no secret.
  void Fail(std::string_view key, std::string_view problem) const;

  // The document's first error, or every value that was read from it.
  Result<ConfigValues> Finish() const;

 private:
  struct Document;
  struct Mapping;
  explicit ConfigSection(std::shared_ptr<Mapping> mapping) : fMapping(std::move(mapping)) {}

  std::shared_ptr<Mapping> fMapping;  // keeps the whole document alive
};

}  // namespace easy
