#include "os/Config.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <list>

#include "os/ConfigText.h"
#include "os/Text.h"
#include "os/YamlTree.h"

namespace easy {
namespace {

// Text that is not shaped like a key may be a piece of a mistyped password, and is never shown.
bool LooksLikeKey(const YamlTree& entry, const YamlTree& mapping) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) || c == '_' || c == '-' || c == '.'; };
  return !entry.key.empty() && entry.key.size() <= 64 && std::ranges::all_of(entry.key, plain) &&
         !(mapping.inBraces && entry.kind == YamlTree::kEmpty);
}

Result<std::string> TextOf(const YamlTree& value) {
  const auto invalid = [](std::string_view problem) {
    return Status(Status::kInvalid, std::string(problem));
  };
  if (!value.flaw.empty()) return invalid(value.flaw);
  if (value.kind == YamlTree::kEmpty) {
    return invalid(
        "has no value; give it one (in quotes, if it is null or ~ or begins with #), or remove the key");
  }
  if (value.kind != YamlTree::kScalar) {
    return invalid("must be one value, not a list or keys; put it in quotes if it begins with [ or {");
  }
  Result<std::string> text = ExpandEnvironment(value.text);
  if (!text.Ok()) return text;
  if (!IsUtf8(*text)) return invalid("is not UTF-8; save the file as UTF-8");
  if (std::ranges::any_of(*text, [](unsigned char c) { return std::iscntrl(c); })) {
    return invalid("has a line break or another control character; write it on one line, in single quotes");
  }
  return text;
}

bool IsOneOf(const std::string& text, std::initializer_list<const char*> words) {
  return std::ranges::any_of(words, [&](const char* word) { return EqualsIgnoringCase(text, word); });
}

}  // namespace

struct ConfigSection::Mapping {
  Document& document;
  std::string prefix;    // its full key and a dot; empty at the top
  const YamlTree* tree;  // null when the file has no such mapping
  std::vector<std::string> asked;
  bool isItem = false;  // of a list

  const YamlTree* Find(std::string_view key) const { return tree != nullptr ? tree->Find(key) : nullptr; }
  const YamlTree* Ask(std::string_view key);
  std::optional<std::string> AskText(std::string_view key);
  void Fail(std::string_view key, std::string_view problem) const;
  void Record(std::string_view key, std::string value) const;
  Status JudgeKeys() const;
};

struct ConfigSection::Document {
  std::string file;
  YamlTree root;
  std::list<Mapping> mappings;  // those whose keys are judged
  std::list<Mapping> outer;     // those on the way to ours, from the top
  ConfigValues values;
  Status error;
  bool errorIsAboutAbsentKey = false;

  Status ErrorAt(const YamlTree* place, std::string_view problem) const {
    const std::string line = place != nullptr && place->line > 0 ? fmt::format(":{}", place->line) : "";
    return {Status::kInvalid, fmt::format("{}{}: {}", file, line, problem)};
  }

  void Fail(const YamlTree* place, std::string_view key, std::string_view problem) {
    if (error.Ok()) error = ErrorAt(place, fmt::format("{} {}", key, problem));
  }

  // `tree` may be empty, as when every key under it is commented out.
  Mapping& Open(const YamlTree* tree, const std::string& key) {
    const std::string prefix = key.empty() ? key : key + '.';
    const auto known = std::ranges::find(mappings, prefix, &Mapping::prefix);
    if (known != mappings.end()) return *known;
    const std::string name = key.empty() ? "the file" : key;
    if (tree != nullptr && !tree->flaw.empty()) Fail(tree, name, tree->flaw);
    if (tree != nullptr && tree->kind != YamlTree::kMapping && tree->kind != YamlTree::kEmpty) {
      Fail(tree, name, "must hold keys; write each on a line of its own as \"key: value\", with that space");
    }
    return mappings.emplace_back(Mapping{*this, prefix, tree});
  }
};

const YamlTree* ConfigSection::Mapping::Ask(std::string_view key) {
  if (std::ranges::find(asked, key) == asked.end()) asked.emplace_back(key);
  const YamlTree* first = Find(key);
  if (first == nullptr) return nullptr;
  for (const YamlTree& other : tree->children) {
    if (other.key != key || &other == first) continue;
    document.Fail(&other, prefix + other.key,
                  fmt::format("is also on line {}; keep one of the two", first->line));
    break;
  }
  return first;
}

std::optional<std::string> ConfigSection::Mapping::AskText(std::string_view key) {
  const YamlTree* value = Ask(key);
  if (value == nullptr) return std::nullopt;
  Result<std::string> text = TextOf(*value);
  if (text.Ok()) return std::move(*text);
  Fail(key, text.GetStatus().Message());
  return std::nullopt;
}

void ConfigSection::Mapping::Fail(std::string_view key, std::string_view problem) const {
  const YamlTree* value = Find(key);
  if (document.error.Ok()) document.errorIsAboutAbsentKey = value == nullptr;
  document.Fail(value != nullptr ? value : tree, prefix + std::string(key), problem);
}

void ConfigSection::Mapping::Record(std::string_view key, std::string value) const {
  if (!isItem) document.values[prefix + std::string(key)] = std::move(value);
}

Status ConfigSection::Mapping::JudgeKeys() const {
  if (tree == nullptr) return {};
  for (const YamlTree& entry : tree->children) {
    if (std::ranges::find(asked, entry.key) != asked.end()) continue;
    if (!LooksLikeKey(entry, *tree)) {
      return document.ErrorAt(&entry,
                              "this is not a key; write \"key: value\" with plain spaces, and put a value "
                              "that has a comma or a colon in quotes");
    }
    return document.ErrorAt(
        &entry, fmt::format("{}{} is not a known key; {}", prefix, entry.key, SuggestName(entry.key, asked)));
  }
  return {};
}

std::vector<std::string> ChangedKeys(const ConfigValues& before, const ConfigValues& after) {
  ConfigValues differing;
  std::ranges::set_symmetric_difference(before, after, std::inserter(differing, differing.end()));
  std::vector<std::string> keys;
  for (const auto& [key, value] : differing) keys.push_back(key);
  return keys;
}

ConfigSection ConfigSection::Parse(std::string_view yaml, std::string_view file, int64_t line,
                                   std::string_view path) {
  const auto document = std::make_shared<Document>();
  document->file = file.empty() ? "settings" : file;
  if (Result<YamlTree> root = YamlTree::Parse(yaml, document->file, std::max<int64_t>(line, 1)); root.Ok()) {
    document->root = std::move(*root);
  } else {
    document->error = root.GetStatus();
  }
  ConfigSection section({document, &document->Open(&document->root, "")});
  while (!path.empty()) {
    section = section.Section(TakeUntil(path, '.'));
    document->outer.splice(document->outer.end(), document->mappings, document->mappings.begin());
  }
  return section;
}

bool ConfigSection::Has(std::string_view key) const { return fMapping->Find(key) != nullptr; }

ConfigSection ConfigSection::Section(std::string_view key) const {
  Mapping& child = fMapping->document.Open(fMapping->Ask(key), fMapping->prefix + std::string(key));
  return ConfigSection({fMapping, &child});
}

ConfigSection ConfigSection::Top() const {
  Document& document = fMapping->document;
  return ConfigSection({fMapping, &(document.outer.empty() ? document.mappings : document.outer).front()});
}

void ConfigSection::ReadEach(std::string_view key,
                             const std::function<void(const ConfigSection&)>& read) const {
  const YamlTree* list = fMapping->Ask(key);
  if (list == nullptr || list->kind == YamlTree::kEmpty) return;
  if (list->kind != YamlTree::kList || !list->flaw.empty())
    return Fail(key, list->flaw.empty() ? "must be a list; begin each item with \"- \"" : list->flaw);
  Document& document = fMapping->document;
  for (size_t index = 0; index < list->children.size() && document.error.Ok(); ++index) {
    const YamlTree& tree = list->children[index];
    const std::string name = fmt::format("{}{}[{}]", fMapping->prefix, key, index);
    if (tree.kind != YamlTree::kMapping || !tree.flaw.empty())
      return document.Fail(&tree, name, tree.flaw.empty() ? "must hold keys, as {key: value}" : tree.flaw);
    Mapping item{.document = document, .prefix = name + '.', .tree = &tree, .isItem = true};
    read(ConfigSection({fMapping, &item}));
    Status unknown = item.JudgeKeys();
    if (!unknown.Ok() && (document.error.Ok() || std::exchange(document.errorIsAboutAbsentKey, false)))
      document.error = std::move(unknown);
  }
}

void ConfigSection::Skip(std::string_view key) const { fMapping->Ask(key); }

uint64_t ConfigSection::Fingerprint(std::string_view key, std::string_view secretKey) const {
  const YamlTree* tree = fMapping->Find(key);
  return tree != nullptr ? tree->Fingerprint(secretKey) : 0;
}

void ConfigSection::Read(std::string_view key, std::string& value) const {
  value = fMapping->AskText(key).value_or(value);
  fMapping->Record(key, value);
}

void ConfigSection::Read(std::string_view key, bool& value) const {
  if (const std::optional<std::string> text = fMapping->AskText(key)) {
    if (IsOneOf(*text, {"true", "yes", "on"})) {
      value = true;
    } else if (IsOneOf(*text, {"false", "no", "off"})) {
      value = false;
    } else {
      Fail(key, "must be true or false");
    }
  }
  fMapping->Record(key, value ? "true" : "false");
}

void ConfigSection::Read(std::string_view key, int64_t& value, int64_t min, int64_t max) const {
  if (const std::optional<std::string> text = fMapping->AskText(key)) {
    const std::optional<int64_t> number = ParseInteger(*text);
    if (!number) {
      Fail(key, fmt::format("must be a whole number from {} to {}, in plain digits", min, max));
    } else if (*number < min || *number > max) {
      Fail(key, fmt::format("is {}; it must be from {} to {}", *number, min, max));
    } else {
      value = *number;
    }
  }
  fMapping->Record(key, std::to_string(value));
}

void ConfigSection::Read(std::string_view key, Milliseconds& value, Milliseconds min,
                         Milliseconds max) const {
  if (const std::optional<std::string> text = fMapping->AskText(key)) {
    const std::optional<Milliseconds> duration = ParseDuration(*text);
    const std::string range = fmt::format("from {} to {}", FormatDuration(min), FormatDuration(max));
    if (!duration) {
      Fail(key, fmt::format("must be a whole number with a unit (ms, s, m or h), {}", range));
    } else if (*duration < min || *duration > max) {
      Fail(key, fmt::format("is {}; it must be {}", FormatDuration(*duration), range));
    } else {
      value = *duration;
    }
  }
  fMapping->Record(key, FormatDuration(value));
}

void ConfigSection::Read(std::string_view key, Endpoint& value) const {
  if (const std::optional<std::string> text = fMapping->AskText(key)) {
    if (const Result<Endpoint> endpoint = Endpoint::Parse(*text); endpoint.Ok()) {
      value = *endpoint;
    } else {
      Fail(key, "is not an address; " + endpoint.GetStatus().Message());
    }
  }
  fMapping->Record(key, value.ToString());
}

void ConfigSection::Read(std::string_view key, std::vector<std::string>& values) const {
  const YamlTree* list = fMapping->Ask(key);
  if (list != nullptr && (list->kind != YamlTree::kList || !list->flaw.empty())) {
    Fail(key, list->flaw.empty() ? "must be a list; write it as [first, second]" : list->flaw);
  } else if (list != nullptr) {
    values.clear();
    for (const YamlTree& item : list->children) {
      if (Result<std::string> text = TextOf(item); text.Ok()) {
        values.push_back(std::move(*text));
      } else {
        Fail(key, fmt::format("item {} {}", values.size() + 1, text.GetStatus().Message()));
      }
    }
  }
  fMapping->Record(key, fmt::format("{}", fmt::join(values, "\n")));
}

void ConfigSection::ReadPath(std::string_view key, std::string& value) const {
  Read(key, value);
  if (value.empty()) return;
  value = std::filesystem::path(fMapping->document.file).parent_path() / value;
  fMapping->Record(key, value);
}

void ConfigSection::Fail(std::string_view key, std::string_view problem) const {
  fMapping->Fail(key, problem);
}

Result<ConfigValues> ConfigSection::Finish() const {
  const Document& document = fMapping->document;
  // A key that seems to be missing is most often there, misspelt.
  if (!document.error.Ok() && !document.errorIsAboutAbsentKey) return document.error;
  for (const Mapping& mapping : document.mappings) {
    if (Status unknown = mapping.JudgeKeys(); !unknown.Ok()) return unknown;
  }
  if (!document.error.Ok()) return document.error;
  return document.values;
}

}  // namespace easy
