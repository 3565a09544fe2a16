#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace easy {

// A session's title to a record, which Redis keeps in its Owner field. Of two sessions the one with
// the higher stamp wins; of two nodes with one session, the one that heard it last.
struct Claim {
  static constexpr uint64_t kAnonymous = 0;  // each write is a new session

  // Fixed-width, so that Lua can compare without numbers, and under the 64 bytes past which Redis
  // stores a hash less compactly: stamp, session, heard, writer. claim.lua reads it too.
  struct Text {
    std::array<char, 60> bytes;
    operator std::string_view() const { return {bytes.data(), bytes.size()}; }
  };

  static std::optional<Claim> Parse(std::string_view text);
  // The run that made the claim; empty if `text` is not one.
  static std::string_view WriterOf(std::string_view text);
  Text Format(std::string_view writer) const;

  int64_t stamp = 0;              // wall-clock microseconds when the session was first seen
  uint64_t session = kAnonymous;  // a hash of its name
  int64_t heard = 0;
};

}  // namespace easy
