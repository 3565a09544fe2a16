#include "module/roles/wide/WideFormat.h"

#include <fmt/core.h>

#include <algorithm>

#include "EasyViews.h"
#include "os/Text.h"

namespace easy {
namespace {

constexpr std::string_view kFormat = "1 ";
constexpr char kBeforeName = '\xFF';
constexpr char kBeforeValue = '\xFE';
constexpr size_t kUsualFieldBytes = 16;

}  // namespace

std::optional<WideHeader> WideHeader::Of(std::string_view value) {
  if (!value.starts_with(kFormat)) return std::nullopt;
  value.remove_prefix(kFormat.size());
  const std::optional<int64_t> version = ParseInteger(TakeUntil(value, ' '));
  const std::optional<int64_t> ttl = ParseInteger(TakeUntil(value, kBeforeName));
  if (!version || !ttl) return std::nullopt;
  return WideHeader{*version, Milliseconds(*ttl)};
}

Result<WideChanges> WideChanges::Encode(Easy_List fields, Easy_List removed) {
  WideChanges changes;
  std::vector<std::string_view> names;
  const auto add = [&names](std::string& encoded, Easy_Text name, Easy_Text value) {
    encoded.append(1, kBeforeName).append(names.emplace_back(View(name))).append(1, kBeforeValue);
    encoded.append(View(value));
  };
  for (size_t index = 0; index < fields.count; ++index) {
    const auto& field = At<Easy_RecordField>(fields, index);
    add(changes.fields, field.name, field.value);
    if (std::ssize(changes.fields) > kMaxWideBytes) {
      return Status(Status::kTooLarge, fmt::format("fields has more than {} bytes", kMaxWideBytes));
    }
  }
  for (size_t index = 0; index < removed.count; ++index) {
    add(changes.removed, At<Easy_Text>(removed, index), {});
  }
  std::ranges::sort(names);
  if (const auto twice = std::ranges::adjacent_find(names); twice != names.end()) {
    return Status(Status::kInvalid, fmt::format("the field {} is named twice; keep one", *twice));
  }
  return changes;
}

WideDecoder::WideDecoder(Easy_List only) {
  for (size_t index = 0; index < only.count; ++index) fOnly.push_back(View(At<Easy_Text>(only, index)));
  std::ranges::sort(fOnly);
}

Easy_WideRecord WideDecoder::Decode(Easy_Text key, std::string_view value) {
  std::vector<Easy_RecordField>& fields = fFields.emplace_back();
  fields.reserve(fOnly.empty() ? std::min<size_t>(value.size() / kUsualFieldBytes, kMaxWideFields)
                               : fOnly.size());
  const int64_t version = WideHeader::Of(TakeUntil(value, kBeforeName))->version;
  while (!value.empty()) {
    const std::string_view name = TakeUntil(value, kBeforeValue);
    const std::string_view text = TakeUntil(value, kBeforeName);
    if (fOnly.empty() || std::ranges::binary_search(fOnly, name)) fields.push_back({Text(name), Text(text)});
  }
  return {sizeof(Easy_WideRecord), key, version, List(fields)};
}

}  // namespace easy
