#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "os/Status.h"

namespace easy {

constexpr size_t kMaxYamlBytes = size_t{16} << 20;

// A YAML document as it was typed: scalars stay text, repeated keys stay, and aliases are not followed.
struct YamlTree {
  enum Kind : uint8_t { kEmpty, kScalar, kList, kMapping };

  Kind kind = kEmpty;
  int64_t line = 0;  // of its key, if it has one
  bool inBraces = false;
  std::string key;  // in its parent mapping
  std::string text;
  std::string_view flaw;  // why YAML did not take this value as it was typed, in words to follow its key
  std::vector<YamlTree> children;

  // `yaml` begins on `firstLine` of `file`. An error names the line and the cause, and quotes no value.
  static Result<YamlTree> Parse(std::string_view yaml, std::string_view file, int64_t firstLine);

  const YamlTree* Find(std::string_view childKey) const;
  uint64_t Fingerprint(std::string_view secretKey, uint64_t seed = 0) const;
};

}  // namespace easy
