#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace easy {

// The parts of a URL, still encoded. Those that it lacks are empty.
struct Url {
  // A path and a query may hold any character, as cameras' own do. A fragment makes it no URL: here it is
  // always a # in a password.
  static std::optional<Url> Parse(const std::string& text);

  std::string scheme;
  std::string userInfo;
  std::string host;  // an IPv6 address keeps its brackets
  std::optional<uint16_t> port;
  std::string path;
  std::string query;
};

std::string UrlDecode(std::string_view text, bool plusIsSpace);
std::string UrlEncode(std::string_view text);

using NamedTexts = std::vector<std::pair<std::string, std::string>>;

// "a=1&b=x%20y", decoded. A name with no = has an empty value.
NamedTexts ParseQuery(std::string_view query);
// Of the first with that name; empty if there is none.
std::string QueryValue(std::string_view query, std::string_view name);

}  // namespace easy
