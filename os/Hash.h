#pragma once

#include <xxhash.h>

#include <cstdint>
#include <string_view>

namespace easy {

// The same on every machine and in every version. To hash several texts, seed each with the last result.
inline uint64_t Hash(std::string_view text, uint64_t seed = 0) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

// For a table whose keys are hashes already.
struct Unhashed {
  size_t operator()(uint64_t hash) const { return hash; }
};

}  // namespace easy
