// A wide record is one string: "1 <version> <ttl_ms>", and then for each field the byte 0xFF, its name, the
// byte 0xFE and its value. UTF-8 has neither byte, so any text stays itself. The 1 names this format, and
// the version is the time of the last write in microseconds.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "EasyWideRecords.h"
#include "os/Clock.h"
#include "os/Status.h"

namespace easy {

constexpr int64_t kMaxWideFields = 2048;
constexpr int64_t kMaxWideBytes = int64_t{256} * 1024;

struct WideHeader {
  // None if the value is of another format.
  static std::optional<WideHeader> Of(std::string_view value);

  int64_t version;
  Milliseconds ttl;
};

// The two lists of a write, as its script takes them.
struct WideChanges {
  // Fails if they name a field twice, or are too large.
  static Result<WideChanges> Encode(Easy_List fields, Easy_List removed);

  std::string fields;
  std::string removed;
};

// Reads the chosen fields of values. Its results live as long as it and the values do.
class WideDecoder {
 public:
  // `only` is of Easy_Text, or empty for every field.
  explicit WideDecoder(Easy_List only);

  // `value` must have a header.
  Easy_WideRecord Decode(Easy_Text key, std::string_view value);

 private:
  std::vector<std::string_view> fOnly;  // sorted
  std::vector<std::vector<Easy_RecordField>> fFields;
};

}  // namespace easy
