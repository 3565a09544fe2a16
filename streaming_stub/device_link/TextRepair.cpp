#include "streaming_stub/device_link/TextRepair.h"

#include <iconv.h>
#include <utf8/core.h>

#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include "os/Text.h"

namespace easy::stub {
namespace {

// More than an NVR can have names, and few enough that a message of nothing else costs little.
constexpr int kMaxRepairs = 20'000;

bool IsHigh(char c) { return static_cast<unsigned char>(c) >= 0x80; }

// The inside of the string that `text` begins in.
std::string_view Inside(std::string_view text) {
  size_t end = 0;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return text.substr(0, end);
}

// The same in GB18030, where a character may end in the byte of a backslash. A writer that knows no
// better doubles that byte. Takes what it reads off `text`.
std::string TakeInsideGb18030(std::string_view& text) {
  std::string inside;
  while (!text.empty() && text[0] != '"') {
    const bool isWide = IsHigh(text[0]) && !text.substr(1).starts_with('"');
    const std::string_view taken = text.substr(0, isWide || text[0] == '\\' ? 2 : 1);
    inside += taken;
    text.remove_prefix(isWide && text.substr(1).starts_with(R"(\\)") ? 3 : taken.size());
  }
  return inside;
}

// UTF-8 up to its last character, as strncpy leaves it. Empty if it is not that.
std::string_view WithoutCutCharacter(std::string_view text) {
  const std::string_view whole(text.begin(), utf8::find_invalid(text.begin(), text.end()));
  const std::string_view rest = text.substr(whole.size());
  const bool isCut = rest.size() <= 3 && std::ranges::all_of(rest, IsHigh) &&
                     std::ranges::count_if(rest, [](char c) { return (c & 0x40) != 0; }) == 1;
  return isCut && std::ranges::any_of(whole, IsHigh) ? whole : "";
}

std::string FromGb18030(iconv_t converter, std::string text) {
  std::string converted(text.size() * 2, '\0');
  char* from = text.data();
  char* to = converted.data();
  size_t unread = text.size();
  size_t room = converted.size();
  iconv(converter, &from, &unread, &to, &room);
  converted.resize(converted.size() - room);
  return unread == 0 ? converted : ToUtf8(text);
}

// Of a string that is UTF-8 by now.
std::string Escapable(std::string inside) {
  std::ranges::replace_if(
      inside, [](char c) { return !IsHigh(c) && c < ' '; }, ' ');
  if (nlohmann::json::accept('"' + inside + '"')) return inside;
  for (size_t at = 0; (at = inside.find('\\', at)) != std::string::npos; at += 2) {
    const std::string_view escape = std::string_view(inside).substr(at, 6);
    const bool isSurrogate =
        escape.size() == 6 && escape[1] == 'u' && (escape[2] | 0x20) == 'd' && escape[3] > '7';
    if (isSurrogate) inside.replace(at, 6, R"(\uFFFD)");
  }
  return inside;
}

}  // namespace

std::string RepairStrings(std::string_view json) {
  const iconv_t converter = iconv_open("UTF-8", "GB18030");
  if (reinterpret_cast<intptr_t>(converter) == -1) return ToUtf8(json);
  const std::unique_ptr<void, int (*)(iconv_t)> closer(converter, iconv_close);

  std::string repaired;
  for (int repairs = 0; repairs < kMaxRepairs;) {
    const size_t quote = json.find('"');
    if (quote == std::string_view::npos) break;
    repaired += json.substr(0, quote + 1);
    json.remove_prefix(quote + 1);

    const std::string_view inside = Inside(json);
    if (std::ranges::all_of(inside, [](char c) { return c >= ' ' && c <= '~' && c != '\\'; })) {
      repaired += inside;
      json.remove_prefix(inside.size());
    } else if (const std::string_view good = IsUtf8(inside) ? inside : WithoutCutCharacter(inside);
               !good.empty()) {
      repaired += Escapable(std::string(good));
      json.remove_prefix(inside.size());
      ++repairs;
    } else {
      repaired += Escapable(FromGb18030(converter, TakeInsideGb18030(json)));
      ++repairs;
    }
    repaired += json.substr(0, 1);
    json.remove_prefix(std::min<size_t>(json.size(), 1));
  }
  return repaired += json;
}

}  // namespace easy::stub
