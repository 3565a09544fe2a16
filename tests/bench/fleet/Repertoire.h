#pragma once

#include <string>
#include <vector>

namespace easy::bench {

// Calls to one role. In both texts, # stands for the call's number and $ for what the call of that number
// kept in an earlier act.
struct Act {
  static constexpr size_t kFirstNumber = 1000;

  std::string role;
  std::string variant;
  std::string input;        // JSON
  std::string answer = {};  // a part of the result's JSON
  size_t calls = 2000;
  std::string keep = {};  // a field of the result
};

// Every role, on small and large inputs. Each act counts on those before it, on the catalogue of a MockNode
// and on a simulated cam1.
std::vector<Act> Repertoire();

}  // namespace easy::bench
