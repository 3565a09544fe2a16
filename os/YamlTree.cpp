#include "os/YamlTree.h"

#include <fmt/core.h>
#include <yaml-cpp/emitterstyle.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <sstream>

#include "os/Hash.h"

namespace easy {
namespace {

constexpr size_t kMaxDepth = 32;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kOpenQuote = "has a quote that is not closed on its line; add the closing quote";

// A mistake in the text, on a line counted from 0.
struct Mistake {
  int64_t line;
  std::string problem;
};

// Without a byte order mark and with \n line ends, so that the parser's positions index it.
std::string Normalised(std::string_view yaml) {
  if (yaml.starts_with(kByteOrderMark)) yaml.remove_prefix(kByteOrderMark.size());
  std::string text;
  for (size_t i = 0; i < yaml.size(); ++i) {
    if (yaml.substr(i, 2) != "\r\n") text += yaml[i] == '\r' ? '\n' : yaml[i];
  }
  return text;
}

bool LeavesQuoteOpen(std::string_view value) {
  if (!value.starts_with('"') && !value.starts_with('\'')) return false;
  for (size_t i = 1; i < value.size() && value[i] != '\n'; ++i) {
    const bool escape = value[0] == '"' ? value[i] == '\\' : value.substr(i, 2) == "''";
    if (escape) {
      ++i;
    } else if (value[i] == value[0]) {
      return false;
    }
  }
  return true;
}

// `value` is the source from the start of a value onwards.
std::string_view FlawOf(std::string_view value) {
  if (value.starts_with('!') && !value.starts_with("!!str ")) {
    return "begins with !, which YAML reads as a tag; put the value in single quotes";
  }
  if (value.starts_with("“") || value.starts_with("‘")) {
    return "begins with a curly quote, which YAML takes as part of the value; use straight quotes";
  }
  return LeavesQuoteOpen(value) ? kOpenQuote : std::string_view();
}

class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(std::string_view source, int64_t firstLine) : fSource(source), fFirstLine(firstLine) {}

  YamlTree& Root() { return fRoot; }
  const YAML::Mark& Start() const { return fStart; }

  void OnDocumentStart(const YAML::Mark& mark) override { fStart = mark; }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Add(Make(YamlTree::kEmpty, mark, anchor));
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t /*anchor*/) override {
    YamlTree alias = Make(YamlTree::kScalar, mark, YAML::NullAnchor);
    alias.flaw =
        "begins with *, which YAML reads as an alias; write the value out, or put it in single quotes";
    Add(std::move(alias));
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    YamlTree scalar = Make(YamlTree::kScalar, mark, anchor);
    scalar.text = value;
    if (scalar.flaw.empty()) scalar.flaw = FlawOf(fSource.substr(std::min<size_t>(mark.pos, fSource.size())));
    Add(std::move(scalar));
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    Open(Make(YamlTree::kList, mark, anchor), mark, style);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    Open(Make(YamlTree::kMapping, mark, anchor), mark, style);
  }
  void OnSequenceEnd() override { Close(); }
  void OnMapEnd() override { Close(); }

 private:
  struct Parent {
    YamlTree tree;
    bool awaitsValue = false;  // its last child is only a key so far
  };

  YamlTree Make(YamlTree::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) const {
    YamlTree tree{.kind = kind, .line = fFirstLine + mark.line};
    if (anchor != YAML::NullAnchor) {
      tree.flaw =
          "begins with &, which YAML reads as an anchor; remove it, or put the value in single quotes";
    }
    return tree;
  }

  void Open(YamlTree tree, const YAML::Mark& mark, YAML::EmitterStyle::value style) {
    if (fParents.size() == kMaxDepth) {
      throw YAML::ParserException(mark, fmt::format("nested more than {} levels deep", kMaxDepth));
    }
    tree.inBraces = style == YAML::EmitterStyle::Flow;
    fParents.push_back({std::move(tree)});
  }

  void Close() {
    YamlTree tree = std::move(fParents.back().tree);
    fParents.pop_back();
    Add(std::move(tree));
  }

  void Add(YamlTree tree) {
    if (fParents.empty()) {
      fRoot = std::move(tree);
      return;
    }
    Parent& parent = fParents.back();
    std::vector<YamlTree>& siblings = parent.tree.children;
    if (parent.awaitsValue) {
      tree.key = std::move(siblings.back().text);
      tree.line = siblings.back().line;
      siblings.pop_back();
    }
    siblings.push_back(std::move(tree));
    parent.awaitsValue = parent.tree.kind == YamlTree::kMapping && !parent.awaitsValue;
  }

  std::string_view fSource;
  int64_t fFirstLine;
  std::vector<Parent> fParents;
  YamlTree fRoot;
  YAML::Mark fStart;
};

// What is wrong with one line, for the mistakes that the parser notices late or words obscurely.
std::string ProblemOf(std::string_view line, bool parserStoppedHere) {
  const size_t start = line.find_first_not_of(" \t");
  if (start == std::string_view::npos || line[start] == '#') return {};
  if (line.find('\t') < start) return "this line is indented with a tab; indent with spaces";
  const size_t colon = line.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", start);
  if (colon == start || colon == std::string_view::npos || line[colon] != ':') return {};
  const std::string_view key = line.substr(start, colon - start);
  const size_t gap = line.find_first_not_of(" \t", colon + 1);
  if (gap == std::string_view::npos) return {};
  if (line.substr(gap).starts_with("\u00A0"))
    return fmt::format("{} has a no-break space after its colon; type a plain one", key);
  if (gap == colon + 1) return fmt::format("{} needs a space after its colon", key);
  const std::string_view value = line.substr(gap);
  if (LeavesQuoteOpen(value)) return fmt::format("{} {}", key, kOpenQuote);
  if (parserStoppedHere && value.find_first_of("*&!@%`[|>,") == 0) {
    return fmt::format("{} begins with a character that is special in YAML; put the value in single quotes",
                       key);
  }
  return {};
}

// The first such mistake up to the line where the parser stopped.
std::optional<Mistake> FindMistake(const std::string& source, int lastLine) {
  std::istringstream lines(source);
  std::string line;
  for (int number = 0; number <= lastLine && std::getline(lines, line); ++number) {
    std::string problem = ProblemOf(line, number == lastLine);
    if (!problem.empty()) return Mistake{number, std::move(problem)};
  }
  return std::nullopt;
}

Mistake Diagnose(const std::string& source, const YAML::Exception& error) {
  if (std::optional<Mistake> mistake = FindMistake(source, error.mark.line)) return *mistake;
  // After a colon, the parser's messages quote the text.
  return {
      std::max(error.mark.line, 0),
      fmt::format("this is not valid YAML ({}); check the indentation and colons here and just above, and "
                  "put values with special characters in single quotes",
                  error.msg.substr(0, error.msg.find(':')))};
}

}  // namespace

Result<YamlTree> YamlTree::Parse(std::string_view yaml, std::string_view file, int64_t firstLine) {
  const auto failure = [&](const Mistake& mistake) {
    return Status(Status::kInvalid,
                  fmt::format("{}:{}: {}", file, firstLine + mistake.line, mistake.problem));
  };
  if (yaml.size() > kMaxYamlBytes) {
    return failure({0, fmt::format("the settings are larger than the limit of {} bytes", kMaxYamlBytes)});
  }
  if (yaml.find('\0') != std::string_view::npos) {
    return failure({0, "the file has NUL bytes, as UTF-16 does; save it as UTF-8"});
  }
  const std::string source = Normalised(yaml);
  std::istringstream stream(source);
  TreeBuilder first(source, firstLine);
  TreeBuilder second(source, firstLine);
  try {
    YAML::Parser parser(stream);
    parser.HandleNextDocument(first);
    if (parser.HandleNextDocument(second) && (second.Root().kind != kEmpty || parser)) {
      const Mistake another{
          second.Start().line,
          "a second YAML document begins here; remove the --- line, or line this key up with the first"};
      return failure(FindMistake(source, second.Start().line).value_or(another));
    }
  } catch (const YAML::Exception& error) {
    return failure(Diagnose(source, error));
  }
  return std::move(first.Root());
}

const YamlTree* YamlTree::Find(std::string_view childKey) const {
  const auto child = std::ranges::find(children, childKey, &YamlTree::key);
  return kind == kMapping && child != children.end() ? &*child : nullptr;
}

uint64_t YamlTree::Fingerprint(std::string_view secretKey, uint64_t seed) const {
  seed = Hash(key == secretKey ? std::string_view() : text, Hash(key, seed + children.size()));
  for (const YamlTree& child : children) seed = child.Fingerprint(secretKey, seed);
  return seed;
}

}  // namespace easy
