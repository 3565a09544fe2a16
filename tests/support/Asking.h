// For calling a role through the ABI, and copying its result out of the callback.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "EasyViews.h"
#include "tests/support/LoadedModule.h"

namespace easy::test {

inline std::string Copy(Easy_Text text) { return std::string(View(text)); }

template <typename Item, typename Take>
auto CopyEach(Easy_List list, Take take) {
  std::vector<std::invoke_result_t<Take, const Item&>> items;
  for (size_t index = 0; index < list.count; ++index) items.push_back(take(At<Item>(list, index)));
  return items;
}

inline std::vector<Easy_Text> TextsOf(const std::vector<std::string>& words) {
  std::vector<Easy_Text> texts;
  for (const std::string& word : words) texts.push_back(Text(word));
  return texts;
}

// Sets the size of `params`. The answer's value is what `take` makes of the result. `done` is as for
// LoadedModule::Call().
template <typename AbiResult, typename Params, typename Take = std::identity>
auto Ask(LoadedModule& module, QTSS_Role role, Params params, Take take = {},
         LoadedModule::Done done = nullptr) {
  params.size = sizeof params;
  Answer<std::decay_t<std::invoke_result_t<Take, const AbiResult&>>> answer;
  static_cast<Outcome&>(answer) = module.Send(role, &params, std::move(done), [&](const void* result) {
    answer.value = std::invoke(take, *static_cast<const AbiResult*>(result));
  });
  return answer;
}

}  // namespace easy::test
