#pragma once

#include <charconv>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace easy {

// Arguments of a Redis command, already in wire form, so that lists can be kept and joined without
// encoding them again. Each carries its length: no text can become a second argument.
class Args {
 public:
  Args() = default;

  template <typename... Values>
  static Args Of(const Values&... values) {
    Args args;
    args.Add(values...);
    return args;
  }

  // Each value is a text, a number or another Args.
  template <typename... Values>
  void Add(const Values&... values) {
    (Append(values), ...);
  }

  // One argument, made of several parts.
  void AddJoined(std::initializer_list<std::string_view> parts) {
    size_t size = 0;
    for (const std::string_view part : parts) size += part.size();
    AppendHeader(fBytes, '$', size);
    for (const std::string_view part : parts) fBytes += part;
    fBytes += "\r\n";
    ++fCount;
  }

  size_t Count() const { return fCount; }
  std::string_view Bytes() const { return fBytes; }
  void Clear() {
    fBytes.clear();
    fCount = 0;
  }
  void Reserve(size_t bytes) { fBytes.reserve(bytes); }

  // Appends the command that is `head` followed by these arguments.
  void WriteCommand(std::string& output, const Args& head) const {
    AppendHeader(output, '*', head.fCount + fCount);
    output += head.fBytes;
    output += fBytes;
  }
  void WriteCommand(std::string& output) const { WriteCommand(output, {}); }

 private:
  static constexpr size_t kNumberBytes = 24;

  static void AppendHeader(std::string& output, char type, size_t number) {
    char header[kNumberBytes] = {type};
    char* end = std::to_chars(header + 1, header + kNumberBytes - 2, number).ptr;
    *end++ = '\r';
    *end++ = '\n';
    output.append(header, end - header);
  }

  void Append(std::string_view text) { AddJoined({text}); }
  void Append(int64_t number) {
    char digits[kNumberBytes];
    AddJoined({{digits, std::to_chars(digits, digits + kNumberBytes, number).ptr}});
  }
  void Append(const Args& more) {
    fBytes += more.fBytes;
    fCount += more.fCount;
  }

  std::string fBytes;
  size_t fCount = 0;
};

}  // namespace easy
