#include "streaming_stub/api/Json.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "os/Text.h"

namespace easy::stub {
namespace {

constexpr size_t kMaxDepth = 16;
constexpr std::string_view kEscaped = "\"\\\n\r\t";
constexpr std::string_view kEscapes = "\"\\nrt";

// Builds the tree, and stops the parser at the first thing that is refused.
class Builder final : public nlohmann::json_sax<Json> {
 public:
  Builder(Json& root, JsonRules rules) : fRoot(root), fRules(rules) {}

  const Status& Refusal() const { return fRefusal; }

  bool null() override { return Add(nullptr); }
  bool boolean(bool value) override { return Add(value); }
  bool number_integer(int64_t value) override { return Add(value); }
  bool number_unsigned(uint64_t value) override { return Add(value); }
  bool number_float(double value, const std::string& /*text*/) override { return Add(value); }
  bool string(std::string& value) override { return Add(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(size_t /*size*/) override { return Open(Json::value_t::object); }
  bool start_array(size_t /*size*/) override { return Open(Json::value_t::array); }
  bool end_object() override { return --fDepth, true; }
  bool end_array() override { return --fDepth, true; }

  bool key(std::string& name) override {
    const auto [member, isNew] = fOpen[fDepth - 1]->get_ref<Json::object_t&>().try_emplace(name);
    fMember = &member->second;
    return isNew || fRules == JsonRules::kLenient || Refuse(fmt::format("{:.64} is given twice", name));
  }

  bool parse_error(size_t byte, const std::string& /*token*/, const Json::exception& error) override {
    if (dynamic_cast<const Json::out_of_range*>(&error))
      return Refuse("the JSON has a number that is too large");
    return Refuse(fmt::format("this is not JSON in UTF-8; the mistake is at byte {}", byte));
  }

 private:
  Json& Next() {
    if (fDepth == 0) return fRoot;
    return fOpen[fDepth - 1]->is_array() ? fOpen[fDepth - 1]->emplace_back() : *fMember;
  }

  bool Add(Json value) { return Next().swap(value), true; }

  bool Open(Json::value_t type) {
    if (fDepth == kMaxDepth)
      return Refuse(fmt::format("the JSON is nested more than {} levels deep", kMaxDepth));
    Json& opened = Next() = Json(type);
    fOpen[fDepth++] = &opened;
    return true;
  }

  bool Refuse(std::string why) {
    fRefusal = {Status::kInvalid, std::move(why)};
    return false;
  }

  Json& fRoot;
  const JsonRules fRules;
  std::array<Json*, kMaxDepth> fOpen{};
  size_t fDepth = 0;
  Json* fMember = nullptr;  // of the last key
  Status fRefusal;
};

}  // namespace

Result<Json> ParseJson(std::string_view text, JsonRules rules) {
  // The parser would take it for the end.
  if (const size_t nul = text.find('\0'); nul != std::string_view::npos && rules == JsonRules::kStrict)
    return Status(Status::kInvalid, fmt::format("this is not JSON; byte {} is a NUL", nul + 1));
  Json root;
  Builder builder(root, rules);
  if (!Json::sax_parse(text, &builder)) return builder.Refusal();
  return root;
}

std::string DumpJson(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

// The library goes a byte at a time, and would hold the module's thread for 5 ms a megabyte.
void AppendJsonText(std::string& json, std::string_view text) {
  if (!IsUtf8(text)) return AppendJsonText(json, ToUtf8(text));
  const auto needsEscape = [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; };
  json += '"';
  for (auto plain = text.begin();;) {
    const auto special = std::find_if(plain, text.end(), needsEscape);
    json.append(plain, special - plain);
    if (special == text.end()) break;
    json += '\\';
    if (const size_t known = kEscaped.find(*special); known != std::string_view::npos) {
      json += kEscapes[known];
    } else {
      json += fmt::format("u{:04x}", int{*special});
    }
    plain = special + 1;
  }
  json += '"';
}

}  // namespace easy::stub
