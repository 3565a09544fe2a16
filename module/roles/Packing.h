// Several texts and numbers in one value, each as "<size>:<bytes>", so that any text stays itself.
#pragma once

#include <string>
#include <string_view>

#include "os/Text.h"

namespace easy {

inline void Pack(std::string& packed, std::string_view text) {
  packed.append(std::to_string(text.size())).append(1, ':').append(text);
}

inline void Pack(std::string& packed, int64_t number) { Pack(packed, std::to_string(number)); }

// Past the end or the first damage, it gives empty texts and zeros.
class Unpacker {
 public:
  explicit Unpacker(std::string_view packed) : fRest(packed) {}

  bool AtEnd() const { return fRest.empty(); }
  int64_t Integer() { return ParseInteger(Text()).value_or(0); }

  std::string_view Text() {
    const size_t colon = fRest.find(':');
    const int64_t size =
        colon == std::string_view::npos ? -1 : ParseInteger(fRest.substr(0, colon)).value_or(-1);
    if (size < 0 || static_cast<size_t>(size) >= fRest.size() - colon) return fRest = {};
    const std::string_view text = fRest.substr(colon + 1, size);
    fRest.remove_prefix(colon + 1 + size);
    return text;
  }

 private:
  std::string_view fRest;
};

}  // namespace easy
